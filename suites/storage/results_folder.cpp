#include "suites/storage/results_folder.hpp"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include <gpubench/command.hpp>

#include "suites/storage/file_system.hpp"
#include "suites/storage/file_writer.hpp"
#include "suites/storage/yaml.hpp"

namespace gpubench::storage {
namespace {

using OrderedJson = nlohmann::ordered_json;

std::string text_of(const OrderedJson& json, int indent = 4) {
  return json.dump(indent, ' ', false, OrderedJson::error_handler_t::replace);
}

std::string local_time(std::chrono::system_clock::time_point time) {
  const auto fraction = time - std::chrono::floor<std::chrono::seconds>(time);
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm local{};
  localtime_r(&seconds, &local);
  return fmt::format("{:%FT%T}.{:06}", local, fraction / std::chrono::microseconds(1));
}

double unix_seconds(std::chrono::system_clock::time_point time) {
  return Seconds(time.time_since_epoch()).count();
}

OrderedJson json_of(const TimeSpan& span) {
  return {{"start", local_time(span.start)},
          {"end", local_time(span.end)},
          {"duration", fmt::format("{:.2f}", span.seconds())}};
}

OrderedJson json_of(const Point& table) {
  OrderedJson json = OrderedJson::object();
  for (const auto& [key, value] : table) {
    json[key] = value.spelled();
  }
  return json;
}

double data_gib_per_host(const FinishedRun& run) {
  const std::int64_t accelerators = run.record.accelerators;
  const std::int64_t per_host = (accelerators + std::ssize(run.hosts) - 1) / std::ssize(run.hosts);
  const __int128 samples = static_cast<__int128>(per_host) * run.config.samples_per_file *
                           run.config.files / accelerators;
  return static_cast<double>(samples) * run.config.record_bytes / 0x1p30;
}

int may_cache(const FinishedRun& run, const HostFacts& host) {
  return host.memory_gib() > data_gib_per_host(run) ? 1 : 0;
}

OrderedJson metric_of(const Metrics& metrics) {
  return {{"train_au_percentage", metrics.au_percent.values},
          {"train_au_mean_percentage", metrics.au_percent.mean()},
          {"train_au_meet_expectation", metrics.meets_au ? "success" : "fail"},
          {"train_au_stdev_percentage", metrics.au_percent.deviation()},
          {"train_throughput_samples_per_second", metrics.samples_per_s.values},
          {"train_throughput_mean_samples_per_second", metrics.samples_per_s.mean()},
          {"train_throughput_stdev_samples_per_second", metrics.samples_per_s.deviation()},
          {"train_io_mean_MB_per_second", metrics.nominal_mib_per_s.mean()},
          {"train_io_stdev_MB_per_second", metrics.nominal_mib_per_s.deviation()}};
}

OrderedJson summary_of(const FinishedRun& run) {
  const HostFacts& first = run.hosts.front();
  OrderedJson summary{{"start", local_time(run.record.whole.start)},
                      {"end", local_time(run.record.whole.end)},
                      {"num_accelerators", run.record.accelerators},
                      {"num_hosts", run.hosts.size()},
                      {"hostname", first.name},
                      {"metric", metric_of(run.metrics)},
                      {"epochs", run.record.epochs.size()},
                      {"num_files_train", run.config.files},
                      {"num_files_eval", 0},
                      {"num_samples_per_file", run.config.samples_per_file},
                      {"data_size_per_host_GB", data_gib_per_host(run)},
                      {"host_processor_name", first.architecture},
                      {"host_cpuinfo", json_of(first.cpuinfo)},
                      {"host_meminfo", json_of(first.meminfo)},
                      {"gpubench",
                       {{"note", disclaimer},
                        {"rules", edition_of(run.config.rules)},
                        {"category", run.config.category},
                        {"setup", json_of(run.params.without("folder"))},
                        {"start_unix_s", unix_seconds(run.record.whole.start)},
                        {"end_unix_s", unix_seconds(run.record.whole.end)},
                        {"retries", run.metrics.total.retries},
                        {"valid", run.metrics.problems.empty()},
                        {"problems", run.metrics.problems},
                        {"warnings", run.warnings}}}};
  if (is_s3(run.config.root)) {
    summary["gpubench"]["setup"]["storage"] = "s3";
  }
  for (const HostFacts& host : run.hosts) {
    summary["host_cpu_count"].push_back(host.processors);
    summary["host_memory_GB"].push_back(host.memory_gib());
    summary["potential_caching"].push_back(may_cache(run, host));
  }
  return summary;
}

OrderedJson epoch_stats_of(const RunRecord& record) {
  OrderedJson stats;
  for (const Epoch& epoch : record.epochs) {
    OrderedJson& entry = stats[std::to_string(stats.size() + 1)] = json_of(epoch.whole);
    entry["block1"] = json_of(epoch.steps_taken);
    if (epoch.checkpoint) {
      entry["ckpt1"] = json_of(*epoch.checkpoint);
    }
  }
  return stats;
}

void write_steps(Writer& file, const char* key, const std::vector<float>& waits_s,
                 const auto& of_wait) {
  file.append(fmt::format(R"("{}":{{"block1":[)", key));
  const char* separator = "";
  for (const float wait_s : waits_s) {
    file.append(fmt::format("{}{}", std::exchange(separator, ","), of_wait(wait_s)));
  }
  file.append("]},");
}

// Written as it goes, since a tree of millions of steps would outweigh all else in memory.
void write_rank_output(Writer& file, const FinishedRun& run, std::size_t accelerator) {
  const std::size_t host_number = run.record.epochs.front().host_of(accelerator);
  const HostFacts& host = run.hosts[host_number];
  const std::string facts = text_of({{"hostname", host.name},
                                     {"host_memory_GB", host.memory_gib()},
                                     {"host_cpu_count", host.processors},
                                     {"host_processor_name", host.architecture},
                                     {"potential_caching", may_cache(run, host)},
                                     {"host_cpuinfo", json_of(host.cpuinfo)},
                                     {"host_meminfo", json_of(host.meminfo)}},
                                    -1);
  file.append(facts.substr(0, facts.size() - 1));
  const double compute_s = run.config.compute_s;
  for (int number = 0; const Epoch& epoch : run.record.epochs) {
    const std::vector<float>& waits_s = epoch.waits_s[accelerator];
    file.append(fmt::format(",\n\"{}\":{{", ++number));
    write_steps(file, "load", waits_s, [](double wait_s) { return wait_s; });
    write_steps(file, "proc", waits_s, [&](double wait_s) { return wait_s + compute_s; });
    write_steps(file, "compute", waits_s, [&](double /*wait_s*/) { return compute_s; });
    const Utilization one = utilization(run.config, epoch, accelerator);
    file.append(text_of({{"throughput", {{"block1", one.samples_per_s}}},
                         {"au", {{"block1", one.au_percent}}},
                         {"host_meminfo", json_of(kernel_table(epoch.meminfo[host_number]))}},
                        -1)
                    .substr(1));
  }
  file.append("}\n");
}

void write_log(Writer& file, const FinishedRun& run) {
  for (int number = 0; const Epoch& epoch : run.record.epochs) {
    file.append(fmt::format("{} Starting epoch {}: {} steps expected\n",
                            local_time(epoch.whole.start), ++number, epoch.steps));
    for (std::int64_t step = 0; step < epoch.steps; ++step) {
      for (std::size_t accelerator = 0; accelerator < epoch.waits_s.size(); ++accelerator) {
        file.append(fmt::format("Rank {} step {} processed {} samples in {:.6f} s\n", accelerator,
                                step + 1, run.config.batch,
                                epoch.waits_s[accelerator][step] + run.config.compute_s));
      }
    }
  }
  for (const std::string& warning : run.warnings) {
    file.append(fmt::format("Warning: {}\n", warning));
  }
  file.append(summary_text(run));
}

void refuse_any(const fs::path& folder, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::error_code unknown; fs::exists(folder / name, unknown)) {
      throw UsageError(fmt::format(
          "{} is there already, as from an earlier run; give --results-dir a new folder",
          (folder / name).string()));
    }
  }
}

}  // namespace

void refuse_earlier_run(const fs::path& folder) {
  refuse_any(folder, {summary_name, result_among_others, "per_epoch_stats.json", "dlio.log",
                      "configs/config.yaml", "configs/hydra.yaml", "configs/overrides.yaml"});
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    refuse_any(entry.path(), {summary_name});
    if (const std::string name = entry.path().filename(); name.ends_with("_output.json")) {
      refuse_any(folder, {name.c_str()});
    }
  }
}

void write_results_folder(const fs::path& folder, const FinishedRun& run) {
  make_folder(folder / "configs");
  write_file(folder / "configs/config.yaml", workload_yaml(run.config.settings, run.config.rules));
  write_file(folder / "configs/overrides.yaml", overrides_yaml(run.config));
  write_file(folder / "configs/hydra.yaml",
             nested_yaml("hydra", {{"run.dir", folder.string()}, {"output_subdir", "configs"}}));
  write_file(folder / "per_epoch_stats.json", text_of(epoch_stats_of(run.record)) + "\n");
  write_file(folder / summary_name, text_of(summary_of(run)) + "\n");
  for (std::int64_t accelerator = 0; accelerator < run.record.accelerators; ++accelerator) {
    write_file(folder / fmt::format("{}_output.json", accelerator),
               [&](Writer& file) { write_rank_output(file, run, accelerator); });
  }
  write_file(folder / "dlio.log", [&](Writer& file) { write_log(file, run); });
}

void write_checkpoint_summary(const fs::path& folder, const CheckpointJob& job,
                              const CheckpointRecord& record) {
  OrderedJson metric{
      {"checkpoint_size_GB", static_cast<double>(job.layout.total_bytes()) / 0x1p30}};
  for (const auto& [name, seconds] :
       {std::pair("save", &record.write_s), std::pair("load", &record.read_s)}) {
    const Series rates = gib_per_s(job, *seconds);
    const std::string stem = std::string(name) + "_checkpoint_";
    metric[stem + "io_mean_GB_per_second"] = rates.mean();
    metric[stem + "io_stdev_GB_per_second"] = rates.deviation();
    metric[stem + "duration_mean_seconds"] = seconds->mean();
    metric[stem + "duration_stdev_seconds"] = seconds->deviation();
  }
  const OrderedJson summary{{"start", local_time(record.whole.start)},
                            {"end", local_time(record.whole.end)},
                            {"model", job.layout.model()},
                            {"num_accelerators", job.layout.ranks()},
                            {"num_hosts", record.hosts},
                            {"metric", metric},
                            {"gpubench",
                             {{"note", disclaimer},
                              {"rules", edition_of(Rules::v3)},
                              {"category", job.category},
                              {"scale", job.layout.scale()},
                              {"save_seconds", record.write_s.values},
                              {"load_seconds", record.read_s.values},
                              {"retries", record.retries},
                              {"valid", record.problems.empty()},
                              {"problems", record.problems}}}};
  write_file(folder / summary_name, text_of(summary) + "\n");
}

}  // namespace gpubench::storage
