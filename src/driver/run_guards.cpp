#include "src/driver/run_guards.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/analysis/pattern_use.hpp"
#include "src/driver/earlier_results.hpp"
#include "src/io/stored_times.hpp"
#include "src/support/output_file.hpp"

namespace gpubench {

void refuse_to_lose_results(const RunOptions& options) {
  if (options.dry_run) {
    require_no_results_in(options.json_path);
    require_no_results_in(options.csv_path);
  }
  const bool takes_times = options.settings.mode == Mode::measure && !options.dry_run;
  refuse_to_lose_times("--json", options.json_path,
                       takes_times ? StoredTimes::json : StoredTimes::none);
  refuse_to_lose_times("--csv", options.csv_path,
                       takes_times ? StoredTimes::csv : StoredTimes::none);
  refuse_to_lose_times("--peer-csv", options.peer_csv_path, StoredTimes::csv);
}

void refuse_to_overwrite_baseline(const RunOptions& options, const Files& baseline) {
  for (const Results* file : baseline) {
    for (const PathRole& output : {PathRole{"--json", options.json_path},
                                   {"--csv", options.csv_path},
                                   {"--peer-csv", options.peer_csv_path}}) {
      refuse_shared_paths({output, {"--baseline", file->source}});
    }
  }
}

void refuse_to_use_companions(const RunOptions& options, const Files& baseline,
                              const Recorder& recorder) {
  std::vector<PathRole> named{
      {"--json", options.json_path},         {"--csv", options.csv_path},
      {"--peer-csv", options.peer_csv_path}, {"--accept", options.compare.accept_path},
      {"--against", options.other_program},  {"--against-json", options.other_json_path}};
  for (const Results* file : baseline) {
    named.push_back({"--baseline", file->source});
  }
  for (const std::string& companion : recorder.companion_paths()) {
    for (const auto& [role, path] : named) {
      if (!path.empty() && identity_of(path) == identity_of(companion)) {
        throw UsageError(
            fmt::format("{} names {}, which this run would overwrite and remove while it saves its "
                        "results; give that file another name",
                        role, path));
      }
    }
  }
}

void require_patterns_to_match(const RunOptions& options, WorkerClient& worker,
                               std::vector<std::string> other_ids) {
  std::vector<Pattern> patterns = patterns_of(options.selection, options.compare);
  if (patterns.empty()) {
    return;
  }
  Selection whole = options.selection;
  whole.shard.clear();
  whole.excludes.clear();
  std::vector<std::string> ids;
  std::ranges::transform(worker.cases_of(whole), std::back_inserter(ids), &CaseSpec::id);
  std::ranges::move(other_ids, std::back_inserter(ids));
  options.compare.refuse_slips(ids);
  std::erase_if(patterns, [&](const Pattern& pattern) { return pattern.matches_any(ids); });
  if (!patterns.empty()) {
    // One command line may serve several selections.
    std::ranges::move(worker.catalogue_ids(), std::back_inserter(ids));
    require_matches(patterns, ids, "of this build");
  }
}

void refuse_gate_without_gpu(const RunOptions& options, const Context& context,
                             const Files& baseline) {
  const auto is_on_gpu = [](const Context& run) {
    return !run.devices.empty() && run.devices.front().backend != "host";
  };
  const bool may_be_for_gpu =
      !options.other_program.empty() ||
      std::ranges::any_of(baseline, [&](const Results* file) { return is_on_gpu(file->context); });
  if (same_name(trimmed(options.device), "auto") && !is_on_gpu(context) && may_be_for_gpu) {
    throw MachineError(
        "there is no GPU here, and a gate does not fall back on the CPU; if the CPU is meant, add "
        "--device host");
  }
}

}  // namespace gpubench
