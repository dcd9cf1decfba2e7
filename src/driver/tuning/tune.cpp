#include "src/driver/tuning/tune.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>

#include "src/driver/run_guards.hpp"
#include "src/driver/tuning/tuning_schedule.hpp"
#include "src/io/json_input.hpp"
#include "src/model/provenance.hpp"
#include "src/report/tuning/output.hpp"
#include "src/support/interruption.hpp"

namespace gpubench {
namespace {

// The interval of a gain comes from several processes, so each needs only a short measurement.
constexpr double final_max_time_s = 0.2;

// A file that a program includes.
struct SourceOutput {
  PathRole role;
  std::string (*text)(const Tuning&);
  std::string_view comment;
};

std::vector<SourceOutput> source_outputs(const TuneOptions& options) {
  std::vector<SourceOutput> outputs{
      {{"--header", options.header_path}, tuning_header, header_comment},
      {{"--dict", options.dictionary_path}, tuning_dictionary, dictionary_comment}};
  std::erase_if(outputs, [](const SourceOutput& output) { return output.role.path.empty(); });
  return outputs;
}

// Such a name is easily that of the user's own source, or of the choices for another card or
// kernel.
void refuse_to_replace_other_source(const SourceOutput& output, const std::string& device,
                                    const std::vector<SearchSpace>& spaces) {
  const auto& [flag, path] = output.role;
  std::error_code unreadable;
  if (path == "-" || !std::filesystem::is_regular_file(path, unreadable)) {
    return;
  }
  std::set<std::string> benchmarks;
  for (const SearchSpace& space : spaces) {
    benchmarks.insert(space.workload.suite + "/" + space.workload.benchmark);
  }
  const std::string text = read_input_file(path);
  const std::string other = other_contents(text, output.comment, device, benchmarks);
  if (!text.empty() && !other.empty()) {
    throw UsageError(
        fmt::format("{} {}: that file holds {}; name another, or remove it", flag, path, other));
  }
}

void prepare(TuneOptions& options) {
  RunOptions& run = options.run;
  std::ranges::transform(options.axes, options.axes.begin(), trimmed);
  std::erase(options.axes, "");
  if (options.axes.empty()) {
    throw UsageError("--search needs the axes to search, as in --search threads,unroll");
  }
  if (run.selection.names_nothing()) {
    throw UsageError("say what to tune, as in: gpubench tune --benchmark NAME --search AXIS");
  }
  if (!run.selection.shard.empty() || run.settings.energy) {
    throw UsageError("--shard and --energy do not apply to tune");
  }
  require_consistent(run);
  choose_cache_for_graphs(run);
  refuse_shared_paths({{"the script", run.script.path},
                       {"--json", run.json_path},
                       {"--header", options.header_path},
                       {"--dict", options.dictionary_path}});
  refuse_to_lose_results(run);
  Sampling& sampling = run.settings.sampling;
  if (!sampling.iters && !sampling.stop && !sampling.noise_percent && !sampling.max_time_s &&
      run.settings.power == PowerPolicy::burst) {
    sampling.max_time_s = final_max_time_s;
  }
}

// However the schedule ends, the points that were raced are saved.
void search_and_save(TuningSchedule& schedule, RunInProgress& run, Recorder& recorder) {
  try {
    run_schedule(schedule);
  } catch (...) {
    if (run.results().cases.empty()) {
      recorder.restore_earlier();
    }
    run.close(false);
    throw;
  }
  run.close(true);
}

ExitCode search_and_report(const TuneOptions& options, const Budget& budget) {
  const RunOptions& flags = options.run;
  const Script& script = flags.script;
  WorkerClient worker(connect_to_process(script.path.empty() ? own_worker_command()
                                                             : script_command(script, script.path),
                                         flags.launcher),
                      {flags.settings, flags.case_timeout_s});
  const bool needs_no_gpu =
      !worker.check_selection(flags.selection) && same_name(trimmed(flags.device), "auto");
  const PlannedRun planned =
      worker.plan(needs_no_gpu ? "host" : flags.device, flags.selection, options.axes);
  std::ranges::for_each(planned.notes, print_note);
  Context& context = worker.context();
  add_provenance(context, flags.command, flags.labels);
  context.script = script.path;
  const std::string device = context.devices.at(0).name;

  const std::vector<SourceOutput> sources = source_outputs(options);
  Recorder recorder(flags.json_path);
  std::vector<OutputFile> files;
  for (const SourceOutput& source : sources) {
    refuse_to_replace_other_source(source, device, planned.spaces);
    for (const std::string& companion : recorder.companion_paths()) {
      refuse_shared_paths({source.role, {"a file that --json uses", companion}});
    }
    files.emplace_back(source.role.path);
  }
  RunInProgress run(worker, recorder, {});
  if (std::optional<Results> earlier = flags.resume ? recorder.read_earlier() : std::nullopt) {
    run.resume(std::move(*earlier));
    print_note(fmt::format("resuming the search of {}, which has {} points",
                           run.results().context.date, run.results().cases.size()));
  }
  recorder.begin(run.results(), flags.resume);
  TuningSchedule schedule(
      run, planned.spaces,
      {budget, flags.selection, static_cast<std::uint64_t>(flags.settings.seed), flags.compare});
  search_and_save(schedule, run, recorder);

  const Tuning tuning = conclude(schedule.workloads(), device, flags.compare);
  const std::string text =
      options.prints_json ? tuning_json(tuning, context) : tuning_text(tuning, context);
  if (recorder.uses_standard_output() ||
      std::ranges::any_of(files, &OutputFile::is_standard_output)) {
    std::cerr << text;
  } else {
    print_output(text);
  }
  const bool has_choice = std::ranges::any_of(tuning.workloads, &WorkloadChoice::best);
  for (std::size_t i = 0; has_choice && i < files.size(); ++i) {
    files[i].write(sources[i].text(tuning));
  }
  if (!has_choice) {
    print_note("the space has no valid point: each that was tried has failed or was skipped");
  }
  const bool is_strict_miss = flags.settings.thermal.mode == ThermalMode::strict &&
                              std::ranges::any_of(run.results().cases, &CaseResult::was_disturbed);
  if (is_strict_miss && tuning.exit_code() == ExitCode::done) {
    throw MachineError("some points were disturbed, and --thermal strict is set");
  }
  return tuning.exit_code();
}

}  // namespace

ExitCode tune(TuneOptions options) {
  const Budget budget = parse_budget(options.budget);
  prepare(options);
  catch_interruptions(false);
  try {
    return search_and_report(options, budget);
  } catch (const Interrupted&) {
    print_note(options.run.json_path.empty()
                   ? "interrupted; with --json, a search can be resumed"
                   : "interrupted; add --resume to the command to finish it");
    return ExitCode::interrupted;
  }
}

}  // namespace gpubench
