#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <iomanip>
#include <sstream>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>

#include "suites/storage/commands.hpp"
#include "suites/storage/file_reader.hpp"
#include "suites/storage/file_writer.hpp"
#include "suites/storage/results_folder.hpp"
#include "suites/storage/yaml.hpp"

namespace gpubench::storage {
namespace {

using Json = nlohmann::json;

constexpr std::size_t max_runs = counted_runs + 1;
constexpr std::int64_t max_file_bytes = 4 << 20;
constexpr const char* report_name = "mlperf_storage_report.json";

std::string read_text(const fs::path& path) {
  FileReader file({.transfer_bytes = max_file_bytes});
  file.open(path, {});
  if (file.size() > max_file_bytes) {
    file.reject("it is larger than 4 MiB, the limit");
  }
  return file.text(0, file.size());
}

struct Run {
  std::string name;
  bool passes;
  double samples_per_s;
  double mib_per_s;
  Json setup;                            // what all runs must share, and the report shows
  Json gpubench_setup = Json::object();  // what gpubench's runs must share as well
  Json warnings = Json::array();
  std::vector<std::string> problems{};  // why it is not valid
  bool states_validity = false;         // as 0.1.0's runs and DLIO's do not
  double start_s = 0;                   // these two only under v3.0
  double end_s = 0;

  Rules rules() const { return rules_for(setup["accelerator"].get<std::string>()); }
};

// The library's own messages do not name the key.
template <class T>
T value_at(const Json& summary, const std::string& key_path, const fs::path& path) {
  const Json::json_pointer pointer(key_path);
  const bool is_there = summary.contains(pointer);
  const Json& value = is_there ? summary.at(pointer) : summary;
  if (!is_there || !(std::is_integral_v<T>       ? value.is_number_unsigned()
                     : std::is_same_v<T, double> ? value.is_number()
                                                 : value.is_string())) {
    throw UsageError(
        fmt::format("{}: {} is absent, or of the wrong type", path.string(), key_path));
  }
  return value.get<T>();
}

std::string text_of_entry(const Json& entry) {
  return entry.is_string() ? entry.get<std::string>() : entry.dump();
}

// Version 0.1.0 only warned. It blamed the page cache whenever the device reported no reads, so
// that counts only where nothing kept the cache out.
bool warning_invalidates(const std::string& warning, const Json& summary) {
  const auto has = [&](const char* key_path, const Json& value) {
    const Json::json_pointer pointer(key_path);
    return summary.contains(pointer) && summary.at(pointer) == value;
  };
  return warning.starts_with("an epoch has only") || warning.starts_with("the samples hold") ||
         (warning.starts_with("the page cache served") && has("/gpubench/setup/cache", "hot") &&
          has("/potential_caching/0", 1));
}

void read_validity(Json& summary, Run& run) {
  Json& own = summary["gpubench"];
  run.states_validity = own.contains("valid");
  if (!run.states_validity) {
    for (const Json& warning : run.warnings) {
      if (warning_invalidates(text_of_entry(warning), summary)) {
        run.problems.push_back(text_of_entry(warning));
      }
    }
  } else if (own["valid"] != true) {
    std::ranges::transform(own["problems"], std::back_inserter(run.problems), text_of_entry);
    if (run.problems.empty()) {
      run.problems.emplace_back("its summary says so");
    }
  }
}

// `which` is start or end. DLIO gives only the local time, whose zone does not matter for a gap.
double time_of(const Json& summary, const std::string& which, const fs::path& path) {
  if (summary.contains("gpubench")) {
    return value_at<double>(summary, "/gpubench/" + which + "_unix_s", path);
  }
  std::istringstream text(value_at<std::string>(summary, "/" + which, path));
  std::tm minute{};
  double seconds = 0;
  if (!(text >> std::get_time(&minute, "%Y-%m-%dT%H:%M:") >> seconds)) {
    throw UsageError(
        fmt::format("{}: /{} is no time like 2026-01-31T23:59:59", path.string(), which));
  }
  return static_cast<double>(timegm(&minute)) + seconds;
}

Json read_training_summary(const fs::path& path) {
  Json summary;
  try {
    summary = Json::parse(read_text(path));
  } catch (const Json::exception& error) {
    throw UsageError(fmt::format("{}: it is no valid JSON: {}", path.string(), error.what()));
  }
  if (summary.contains("/metric/checkpoint_size_GB"_json_pointer) &&
      !summary.contains("/metric/train_au_meet_expectation"_json_pointer)) {
    throw UsageError(fmt::format(
        "{}: a checkpoint's one run is its whole result; 'gpubench report' shows that folder",
        path.string()));
  }
  return summary;
}

Run read_run(const fs::path& path) {
  Json summary = read_training_summary(path);
  const fs::path overrides = path.parent_path() / "configs/overrides.yaml";
  const std::string workload = workload_in_overrides(read_text(overrides), overrides);
  const std::vector<std::string> names = split_unescaped(workload, '_');
  if (names.size() != 2) {
    throw UsageError(
        fmt::format("{}: '{}' is not MODEL_ACCELERATOR", overrides.string(), workload));
  }
  const auto count = [&](const char* key_path) {
    return value_at<std::uint64_t>(summary, key_path, path);
  };
  Run run{
      path.parent_path().filename(),
      same_name(trimmed(value_at<std::string>(summary, "/metric/train_au_meet_expectation", path)),
                "success"),
      value_at<double>(summary, "/metric/train_throughput_mean_samples_per_second", path),
      value_at<double>(summary, "/metric/train_io_mean_MB_per_second", path),
      {{"model", names[0]},
       {"accelerator", names[1]},
       {"train_num_accelerators", std::to_string(count("/num_accelerators"))},
       {"num_files_train", count("/num_files_train")},
       {"num_samples_per_file", count("/num_samples_per_file")}}};
  if (run.rules() == Rules::v3) {
    run.start_s = time_of(summary, "start", path);
    run.end_s = time_of(summary, "end", path);
  }
  if (summary.contains("gpubench")) {
    if (value_at<std::string>(summary, "/gpubench/category", path) == "scaled") {
      run.setup["category"] = "scaled";
    }
    run.gpubench_setup = summary["gpubench"]["setup"];
    run.warnings = summary["gpubench"]["warnings"];
    read_validity(summary, run);
  }
  return run;
}

std::vector<Run> read_runs(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().filename() != summary_name) {
      continue;
    }
    if (entry.depth() != 1) {
      read_training_summary(entry->path());  // moving a checkpoint's would not help
      throw UsageError(fmt::format("{}: each run's summary must be at {}", entry->path().string(),
                                   (folder / "RUN" / summary_name).string()));
    }
    // A link to a run that is here already is no further run.
    const auto is_same = [&](const fs::path& known) {
      std::error_code unknown;
      return fs::equivalent(known, entry->path(), unknown);
    };
    if (paths.size() > max_runs || std::ranges::none_of(paths, is_same)) {
      paths.push_back(entry->path());
    }
  }
  if (error) {
    throw UsageError(fmt::format("{}: {}", folder.string(), error.message()));
  }
  std::ranges::sort(paths);
  std::vector<Run> runs;
  std::ranges::transform(paths, std::back_inserter(runs), read_run);
  const Rules rules = runs.empty() ? Rules::v1 : runs.front().rules();
  if (const std::int64_t required = runs_of_a_result(rules); std::ssize(paths) != required) {
    throw UsageError(
        fmt::format("{0}: it holds {1} runs with a {2}, and a report under {3} needs exactly {4}; "
                    "'gpubench storage run --runs {4}' makes them",
                    folder.string(), paths.size(), summary_name, edition_of(rules), required));
  }
  std::ranges::stable_sort(runs, {}, &Run::start_s);
  return runs;
}

// v3.0's runs follow one another, with gaps that are shorter than a run.
bool print_gaps(const std::vector<Run>& runs) {
  bool are_consecutive = true;
  for (std::size_t next = 1; next < runs.size(); ++next) {
    const Run& run = runs[next - 1];
    const double gap_s = runs[next].start_s - run.end_s;
    if (const double run_s = run.end_s - run.start_s; gap_s < 0 || gap_s >= run_s) {
      print_note(fmt::format(
          "{} and {} are not consecutive: {}", run.name, runs[next].name,
          gap_s < 0
              ? "they overlap"
              : fmt::format("{:.0f} s lie between them, and a run takes {:.0f} s", gap_s, run_s)));
      are_consecutive = false;
    }
  }
  return are_consecutive;
}

void require_same_setup(const Run& first, const Run& other) {
  for (const auto part : {&Run::setup, &Run::gpubench_setup}) {
    if (const Json changes = Json::diff(first.*part, other.*part); !changes.empty()) {
      const std::string key_path = changes.front()["path"];
      throw UsageError(fmt::format("{} and {} differ in {}", first.name, other.name,
                                   key_path.empty() ? "their setup" : key_path.substr(1)));
    }
  }
}

// The report is the file that gets passed on, so it repeats the runs' warnings.
Json gpubench_notes(const std::vector<Run>& runs) {
  Json notes{
      {"note", disclaimer}, {"setup", runs.front().gpubench_setup}, {"warnings", Json::array()}};
  for (const Run& run : runs) {
    for (const Json& warning : run.warnings) {
      const std::string text = run.name + ": " + text_of_entry(warning);
      print_note("warning: " + printable(text));
      notes["warnings"].push_back(text);
    }
  }
  return notes;
}

// Returns whether all are valid.
bool print_problems(const std::vector<Run>& runs) {
  bool are_valid = true;
  for (const Run& run : runs) {
    for (const std::string& problem : run.problems) {
      print_note(printable(run.name + " is not valid: " + problem));
      are_valid = false;
    }
  }
  return are_valid;
}

ExitCode reportgen(const Arguments& arguments) {
  const std::vector<Run> all = read_runs(results_folder_of(arguments));
  const std::vector<Run> runs(all.end() - counted_runs, all.end());  // without a warm-up
  const Rules rules = all.front().rules();
  Json report;
  Series samples_per_s;
  Series mib_per_s;
  for (const Run& run : runs) {
    require_same_setup(all.front(), run);
    Json& entry = report["runs"][run.name] = run.setup;
    entry["train_throughput_samples_per_second"] =
        samples_per_s.values.emplace_back(run.samples_per_s);
    entry["train_throughput_MB_per_second"] = mib_per_s.values.emplace_back(run.mib_per_s);
  }
  if (const auto failed = std::ranges::find(runs, false, &Run::passes); failed != runs.end()) {
    print_note(failed->name + " missed its AU (train_au_meet_expectation), so there is no report");
    return ExitCode::verdict;
  }
  // Runs of 0.1.0 had a report, and can have it again, marked as not valid.
  const bool are_valid = print_problems(all);
  if (!are_valid && std::ranges::any_of(all, &Run::states_validity)) {
    print_note("there is no report of runs that are not valid");
    return ExitCode::verdict;
  }
  if (rules == Rules::v3 && !runs.front().setup.contains("category") && !print_gaps(all)) {
    print_note("v3.0 asks for six runs in a row, so there is no report");
    return ExitCode::verdict;
  }
  Json& overall = report["overall"] = runs.front().setup;
  overall.update({{"num_benchmark_runs", runs.size()},
                  {"train_throughput_mean_samples_per_second", samples_per_s.mean()},
                  {"train_throughput_stdev_samples_per_second", samples_per_s.deviation()},
                  {"train_throughput_mean_MB_per_second", mib_per_s.mean()},
                  {"train_throughput_stdev_MB_per_second", mib_per_s.deviation()}});
  if (!runs.front().gpubench_setup.empty()) {
    report["gpubench"] = gpubench_notes(runs);
    report["gpubench"]["valid"] = are_valid;
    report["gpubench"]["rules"] = edition_of(rules);
  }
  std::string rules_line = rules_note(rules);
  if (rules == Rules::v3) {
    report["gpubench"].update({{"rules", edition_of(rules)}, {"warm_up", all.front().name}});
    rules_line += "; the warm-up, " + printable(all.front().name) + ", is left out";
  }
  write_file(report_name, report.dump(4, ' ', false, Json::error_handler_t::replace) + "\n");
  const auto text = [&](const char* key) { return printable(overall[key].get<std::string>()); };
  print_output(fmt::format(
      "{0:-<30}\nModel: {1}\nAccelerator: {2}\nNumber of benchmark runs: {3}\nOverall number of "
      "accelerators: {4}\n"
      "Overall Training Throughput (samples/second): {5:.2f} ({6:.2f})\n"
      "Overall Training Throughput (MB/second): {7:.2f} ({8:.2f})\n{0:-<30}\n{12}\n{9}{10}\nFinal "
      "report "
      "generated: {11}\n",
      "", text("model"), text("accelerator"), runs.size(), text("train_num_accelerators"),
      samples_per_s.mean(), samples_per_s.deviation(), mib_per_s.mean(), mib_per_s.deviation(),
      overall.contains("category") ? "Category: scaled. " : "", disclaimer, report_name,
      rules_line));
  return are_valid ? ExitCode::done : ExitCode::verdict;
}

}  // namespace

Subcommand reportgen_command() {
  return {"reportgen",
          fmt::format("Sum up five runs, and under v3.0 a warm-up, in ./{}", report_name),
          {{"-r,--results-dir", "Holds a subfolder for each run", Flag::Use::required}},
          reportgen,
          "gpubench storage reportgen -r results"};
}

}  // namespace gpubench::storage
