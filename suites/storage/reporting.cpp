#include "suites/storage/reporting.hpp"

#include <fmt/format.h>

#include <gpubench/detail/units.hpp>

#include "suites/storage/store.hpp"

namespace gpubench::storage {
namespace {

// Readers that were stopped early may have read more.
Findings check_samples_read(const Config& config, const RunRecord& record) {
  Findings findings{.worst_error = 0};
  std::int64_t verified = 0;
  for (const Epoch& epoch : record.epochs) {
    findings.checked += epoch.steps * config.batch * record.accelerators;
    for (const HostUsage& usage : epoch.hosts) {
      verified += usage.samples;
    }
  }
  findings.wrong = std::max<std::int64_t>(findings.checked - verified, 0);
  findings.got = verified;
  findings.expected = findings.checked;
  return findings;
}

bool uses_s3(const Config& config) {
  return is_s3(config.root) || (config.checkpointing && is_s3(config.checkpointing->folder));
}

std::string source_text(const FinishedRun& run) {
  const HostUsage& total = run.metrics.total;
  if (is_s3(run.config.root)) {
    return "with " + count_text(total.retries, "retry", "retries");
  }
  return fmt::format("{} ({:.0f}%) from the device",
                     bytes_text(static_cast<double>(total.device_bytes)),
                     run.metrics.device_percent());
}

// Only those with a direction are judged. The waits are tails or follow from the time, and the CPU
// time includes the spinning that ends each step.
void add_counters(Case& c, const Config& config, const Metrics& metrics) {
  c.counter("au", metrics.au_percent.mean(), "%", Better::higher);
  if (!is_s3(config.root)) {
    c.counter("from_device", metrics.device_percent(), "%", Better::neither);
  }
  if (uses_s3(config)) {
    c.counter("retries", static_cast<double>(metrics.total.retries), "", Better::neither);
  }
  c.counter("cpu", metrics.cpu_s_per_gib(), "s/GiB", Better::neither);
  c.counter("wait_p50", metrics.wait_p50_us, "µs", Better::neither);
  c.counter("wait_p90", metrics.wait_p90_us, "µs", Better::neither);
  c.counter("wait_p99", metrics.wait_p99_us, "µs", Better::neither);
  c.counter("wait_max", metrics.wait_max_us, "µs", Better::neither);
  if (metrics.checkpoint_mib_per_s) {
    c.counter("checkpoint", *metrics.checkpoint_mib_per_s, "MiB/s", Better::higher);
  }
}

// MLPerf's word follows from the AU alone, so it must not stand bare after a run that is not valid.
const char* expectation_text(const Metrics& metrics) {
  if (!metrics.meets_au) {
    return "fail";
  }
  return metrics.passes() ? "success" : "success by AU alone, but the run is not valid";
}

}  // namespace

std::string count_text(std::int64_t count, const char* one, const char* several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

std::string spread_text(const Series& series) {
  return fmt::format("{:.4f} ({:.4f})", series.mean(), series.deviation());
}

std::vector<std::string> problem_lines(const std::vector<std::string>& problems) {
  std::vector<std::string> lines;
  lines.reserve(problems.size());
  for (const std::string& problem : problems) {
    lines.push_back("the run is not valid: " + problem);
  }
  return lines;
}

std::string summary_text(const FinishedRun& run) {
  const Metrics& metrics = run.metrics;
  std::string text = fmt::format(
      "Read {} at {:.1f} MiB/s, {}, for {:.3f} s of CPU per GiB\n"
      "Wait per step: median {}, p90 {}, p99 {}, longest {}\n",
      bytes_text(static_cast<double>(metrics.total.bytes)), metrics.read_mib_per_s(),
      source_text(run), metrics.cpu_s_per_gib(), time_text(metrics.wait_p50_us),
      time_text(metrics.wait_p90_us), time_text(metrics.wait_p99_us),
      time_text(metrics.wait_max_us));
  if (metrics.checkpoint_mib_per_s) {
    text += fmt::format("Checkpoint written and synced at {:.1f} MiB/s; {}\n",
                        *metrics.checkpoint_mib_per_s,
                        describe_location(run.config.checkpointing->folder));
  }
  return text + rules_note(run.config.rules) + "\n" +
         fmt::format(
             "Category: {1}. {2}\n"
             "[METRIC] {0:=<58}\n"
             "[METRIC] Number of Simulated Accelerators: {3}\n"
             "[METRIC] Training Accelerator Utilization [AU] (%): {4}\n"
             "[METRIC] Training Throughput (samples/second): {5}\n"
             "[METRIC] Training I/O Throughput (MB/second): {6}\n"
             "[METRIC] train_au_meet_expectation: {7}\n"
             "[METRIC] {0:=<58}\n",
             "", run.config.category, disclaimer, run.record.accelerators,
             spread_text(metrics.au_percent), spread_text(metrics.samples_per_s),
             spread_text(metrics.nominal_mib_per_s), expectation_text(metrics));
}

void measure_training(Case& c, const Config& config, const std::vector<std::string>& warnings,
                      const std::function<RunRecord(std::optional<std::int64_t> epochs)>& train) {
  RunRecord record;
  std::optional<Metrics> metrics;
  c.check(config.is_jpeg() ? "samples, each to be read whole,"
                           : "samples, each to be read with good checksums,",
          [&] { return check_samples_read(config, record); });
  c.measure_itself([&](std::optional<std::int64_t> epochs) {
    record = train(epochs);
    return metrics.emplace(config, record).step_us.values;
  });
  const std::int64_t samples = config.batch * record.accelerators;
  c.work({.read = metrics->total.bytes / metrics->total.samples * samples, .items = samples});
  c.note(describe_location(config.root));
  c.note(rules_note(config.rules));
  c.note(disclaimer);
  if (!c.call_time()) {
    return;
  }
  add_counters(c, config, *metrics);
  if (metrics->checkpoint_mib_per_s) {
    c.note("the checkpoint's folder " + describe_location(config.checkpointing->folder));
  }
  c.goal(metrics->passes());
  for (const auto& list : {warnings, problem_lines(metrics->problems)}) {
    for (const std::string& warning : list) {
      c.warn(warning);
    }
  }
}

}  // namespace gpubench::storage
