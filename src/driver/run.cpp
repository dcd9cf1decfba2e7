#include "src/driver/run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>

#include "src/analysis/pattern_use.hpp"
#include "src/driver/accept_file.hpp"
#include "src/driver/baseline_schedule.hpp"
#include "src/driver/outcome.hpp"
#include "src/driver/paired_schedule.hpp"
#include "src/driver/run_guards.hpp"
#include "src/driver/worker_process.hpp"
#include "src/io/result_files.hpp"
#include "src/model/provenance.hpp"
#include "src/report/result_table.hpp"
#include "src/support/interruption.hpp"

namespace gpubench {
namespace {

WorkerOptions worker_options(const RunOptions& options) {
  return {options.settings, options.case_timeout_s, options.other_program.empty() ? 1 : 2,
          options.in_process};
}

class RunCommand {
 public:
  RunCommand(const RunOptions& options, WorkerClient& worker)
      : options_(options),
        recorder_(options.json_path, options.csv_path, options.peer_csv_path),
        worker_(worker) {
    compare_.shard = !options.selection.shard.empty();
  }

  ExitCode execute() {
    std::vector<Results> baseline;
    if (!options_.baseline_path.empty()) {
      baseline = read_result_files(options_.baseline_path);
      refuse_to_overwrite_baseline(options_, files_of(baseline));
    }
    refuse_to_use_companions(options_, files_of(baseline), recorder_);
    std::optional<Results> earlier = options_.resume ? recorder_.read_earlier() : std::nullopt;
    catch_interruptions(options_.in_process);  // not earlier: Ctrl-C must end a wait on a pipe
    PlannedRun planned = worker_.plan(options_.device, options_.selection);
    std::ranges::for_each(planned.notes, print_note);
    add_provenance(worker_.context(), options_.command, options_.labels);
    worker_.context().script = options_.script.path;
    refuse_gate_without_gpu(options_, worker_.context(), files_of(baseline));
    if (!options_.other_program.empty()) {
      return run_against_other_build(std::move(planned.specs));
    }
    require_patterns_to_match(options_, worker_, ids_in(files_of(baseline)));
    if (options_.dry_run) {
      return list_plan(planned.specs);
    }
    RunInProgress run(worker_, recorder_, std::move(planned.specs));
    if (earlier && !earlier->dry_run) {
      run.resume(std::move(*earlier));
      print_note(fmt::format("resuming the run of {}, which has {} of its {} cases",
                             run.results().context.date, run.results().cases.size(),
                             run.specs().size()));
    }
    if (baseline.empty()) {
      PlainSchedule schedule(run);
      return measure_and_save({&run}, schedule);
    }
    load_acceptances(files_of(baseline), run);
    BaselineSchedule schedule(run, baseline, options_.selection, compare_);
    const ExitCode code = measure_and_save({&run}, schedule);
    return with_verdict(code, schedule.baseline(), run);
  }

 private:
  void load_acceptances(const Files& base, const RunInProgress& run) {
    const std::string& path = compare_.accept_path;
    compare_.acceptances = with_spent_marked(read_acceptances(path), path, base, {&run.results()});
  }

  ExitCode list_plan(const std::vector<CaseSpec>& specs) {
    Results results{.complete = true, .dry_run = true, .context = worker_.context()};
    std::string text;
    for (const CaseSpec& spec : specs) {
      results.cases.push_back(with_status(spec, Status::skipped, "dry_run", "dry run"));
      text += printable(spec.id) + "\n";
    }
    recorder_.finish(results);
    print(text, true);
    print_note(fmt::format("cases planned: {}", specs.size()));
    return ExitCode::done;
  }

  ExitCode run_against_other_build(std::vector<CaseSpec> specs) {
    Recorder other_recorder(options_.other_json_path);
    refuse_to_use_companions(options_, {}, other_recorder);
    is_output_taken_ = is_output_taken_ || other_recorder.uses_standard_output();
    const WorkerCommand command = other_worker_command(options_.script, options_.other_program);
    WorkerClient other(connect_to_process(command, options_.launcher), worker_options(options_));
    PlannedRun other_plan;
    try {
      other_plan = other.plan(options_.device, options_.selection);
    } catch (const WorkerLost& loss) {
      throw UsageError(fmt::format(
          "--against {}: it is no gpubench that runs here, or too old for these flags: {}",
          options_.other_program, loss.what()));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("--against {}: {}", options_.other_program, error.what()));
    }
    add_provenance(other.context(), options_.command, options_.labels);
    other.context().script =
        is_script_name(options_.other_program) ? options_.other_program : options_.script.path;
    require_comparable(other.context(), worker_.context(), false);
    const Value pairing =
        fmt::format("{} {} {}", other.context().date, other.context().host, getpid());
    other.context().settings[pairing_setting] = worker_.context().settings[pairing_setting] =
        pairing;
    RunInProgress base(other, other_recorder, std::move(other_plan.specs));
    RunInProgress run(worker_, recorder_, std::move(specs));
    std::vector<std::string> other_ids;
    std::ranges::transform(base.specs(), std::back_inserter(other_ids), &CaseSpec::id);
    require_patterns_to_match(options_, worker_, std::move(other_ids));
    load_acceptances({&base.results()}, run);
    PairedSchedule schedule(base, run, compare_);
    other_recorder.begin(base.results(), false);
    const ExitCode code = measure_and_save({&run, &base}, schedule);
    return with_verdict(code, {base.results()}, run);
  }

  // However the schedule ends, its finished cases are saved and shown. The first run is this
  // build's.
  ExitCode measure_and_save(const std::vector<RunInProgress*>& runs, Schedule& schedule) {
    const Results& results = runs.front()->results();
    recorder_.begin(results, options_.resume);
    ExitCode code = exit_code_of([&] { run_schedule(schedule); });
    const bool complete = code == ExitCode::done;
    if (results.cases.empty() && !complete && code != ExitCode::interrupted) {
      recorder_.restore_earlier();
    }
    for (RunInProgress* run : runs) {
      code = more_severe(code, exit_code_of([&] { run->close(complete); }));
    }
    if (complete || !results.cases.empty()) {
      code = more_severe(code, exit_code_of([&] {
                           print(results_text(results), options_.format == ComparisonFormat::table);
                         }));
    }
    const Outcome outcome = outcome_of(results, options_);
    if (!outcome.explanation.empty() && complete) {
      print_note(outcome.explanation);
    }
    return more_severe(code, outcome.code);
  }

  // Runs `step`. An error that it throws is printed, and becomes the exit code.
  ExitCode exit_code_of(const std::function<void()>& step) const {
    try {
      step();
      return ExitCode::done;
    } catch (const Interrupted&) {
      const bool can_resume = !options_.json_path.empty() && options_.other_program.empty();
      print_note(can_resume ? "interrupted; add --resume to the command to finish it"
                            : "interrupted");
      return ExitCode::interrupted;
    } catch (const UsageError& error) {
      print_note(error.what());
      return ExitCode::usage;
    } catch (const MachineError& error) {
      print_note(error.what());
      return ExitCode::machine;
    }
  }

  ExitCode with_verdict(ExitCode code, const std::vector<Results>& base, const RunInProgress& run) {
    if (!run.results().complete) {
      return code;
    }
    const Comparison comparison = compare(base, {run.results()}, compare_);
    const char* gap = options_.format == ComparisonFormat::table ? "\n" : "";
    code = more_severe(code, exit_code_of([&] {
                         print(gap + render_comparison(comparison, options_.format), true);
                       }));
    if (comparison.fails_only_while_disturbed()) {
      print_note(
          "the slow cases were disturbed in every attempt; run the gate on a cool, idle GPU");
      return more_severe(code, ExitCode::machine);
    }
    return more_severe(code, comparison.exit_code());
  }

  // Standard output holds one document. If a file or a machine-readable comparison goes there, the
  // table goes to standard error.
  void print(const std::string& text, bool may_use_standard_output) const {
    if (may_use_standard_output && !is_output_taken_) {
      print_output(text);
    } else {
      std::cerr << text;
    }
  }

  const RunOptions& options_;
  CompareOptions compare_ = options_.compare;
  Recorder recorder_;
  WorkerClient& worker_;
  bool is_output_taken_ = recorder_.uses_standard_output();
};

}  // namespace

ExitCode run(RunOptions options, std::unique_ptr<Connection> connection) {
  require_consistent(options);
  choose_cache_for_graphs(options);
  WorkerClient worker(std::move(connection), worker_options(options));
  if (!worker.check_selection(options.selection) && same_name(trimmed(options.device), "auto")) {
    options.device = "host";
  }
  parse_shard(options.selection.shard);
  refuse_to_lose_results(options);
  try {
    return RunCommand(options, worker).execute();
  } catch (const Interrupted&) {
    return ExitCode::interrupted;
  }
}

}  // namespace gpubench
