#include <fmt/format.h>

#include <iostream>
#include <memory>

#include <gpubench/detail/text.hpp>

#include "src/cli/commands.hpp"
#include "src/cli/flag_values.hpp"
#include "src/cli/help_examples.hpp"
#include "src/cli/measuring_flags.hpp"
#include "src/driver/run.hpp"
#include "src/driver/worker_process.hpp"
#include "src/protocol/messages.hpp"
#include "src/support/held_output.hpp"
#include "src/support/launcher.hpp"
#include "src/worker/catalog/listing.hpp"
#include "src/worker/serve.hpp"

namespace gpubench {
namespace {

void add_mode_flags(CLI::App& flags, RunOptions& options) {
  flags.option_defaults()->group("Modes");
  CLI::Option* check_only = flags.add_flag_callback(
      "--check-only", [&] { options.settings.mode = Mode::check_only; },
      "Check, and take no times");
  flags.add_flag_callback(
      "--no-check", [&] { options.settings.check = false; }, "Time without checking");
  flags.add_flag_callback(
      "--explain", [&] { options.settings.explain = true; },
      "After timing, read hardware counters and say what bounds each kernel");
  const auto profile = [&] {
    options.settings.mode = Mode::profile;
    options.in_process = true;
  };
  flags
      .add_flag_callback("--profile", profile,
                         "Call each body once, between profiler start and stop")
      ->excludes(check_only);
  flags.add_flag("--dry-run", options.dry_run, "List the planned cases, and run none");
  flags.add_flag("--resume", options.resume, "Finish the run that --json holds");
  flags.add_flag("--in-process", options.in_process, "Use no worker process, for debuggers");
  add_worker_flags(flags, options);
  flags.add_flag("--alone", options.alone, "Under mpirun or srun, run as a single process");
  flags.add_flag("--fail-on-skip", options.fail_on_skip, "Exit 1 if any case is skipped");
}

void add_output_flags(CLI::App& flags, RunOptions& options) {
  flags.option_defaults()->group("Output");
  add_output_flag(flags, "--json", options.json_path, "Save the results; - is standard output");
  add_output_flag(flags, "--csv", options.csv_path, "Save the results as one row per case");
  add_output_flag(flags, "--peer-csv", options.peer_csv_path,
                  "Write CSV as the suite's original benchmark does");
  flags
      .add_option("--reference", options.selection.reference,
                  "The value that the table's ratios are against")
      ->type_name("AXIS=VALUE");
  const auto read_labels = [&](const std::vector<std::string>& labels) {
    for (const std::string& label : labels) {
      const auto halves = split_assignment(label);
      if (!halves) {
        throw UsageError(fmt::format("--label '{}': write KEY=VALUE", label));
      }
      options.labels[halves->first] = halves->second;
    }
  };
  flags
      .add_option_function<std::vector<std::string>>("--label", read_labels,
                                                     "Stored with the results")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_gate_flags(CLI::App& flags, RunOptions& options) {
  flags.option_defaults()->group("Judging");
  add_path_flag(flags, "--baseline", options.baseline_path,
                "Judge the run against this file or folder");
  add_path_flag(flags, "--against", options.other_program,
                "Judge it against another gpubench, script or environment, run in turns")
      ->type_name("PROGRAM");
  add_output_flag(flags, "--against-json", options.other_json_path, "Save that program's results");
  add_compare_flags(flags, options.compare, options.format);
  flags.callback([&] {
    for (const char* flag :
         {"--threshold", "--floor", "--accept", "--strict", "--allow-other-gpu", "--format"}) {
      options.has_compare_flags = options.has_compare_flags || flags.count(flag) > 0;
    }
  });
}

ExitCode run_selection(RunOptions options) {
  const Script& script = options.script;
  if (!script.path.empty()) {
    require_runnable(script);
    options.script.rival = is_script_name(options.other_program) ? options.other_program : "";
    options.selection.all = options.selection.all || options.selection.names_nothing();
    if (options.in_process || (!options.alone && launched_processes() > 1)) {
      bring_script_into_process(script, options.command);
    }
  }
  if (options.selection.names_nothing()) {
    std::cerr << suites_text() << '\n';
    throw UsageError(
        "say what to run, as in: gpubench run --suite NAME, or gpubench run FILE.py; 'gpubench "
        "list' has more");
  }
  const HeldOutput held;
  if (options.alone) {
    forget_outer_launcher();
  }
  if (launched_processes() > 1) {
    options.is_under_launcher = options.in_process = true;
    return serve_under_launcher(options.command, [&](std::unique_ptr<Connection> ranks) {
      return run(options, std::move(ranks));
    });
  }
  const WorkerCommand worker =
      script.path.empty() ? own_worker_command() : script_command(script, script.path);
  return run(options, options.in_process ? connect_in_process()
                                         : connect_to_process(worker, options.launcher));
}

}  // namespace

Command add_run_command(CLI::App& program, std::vector<std::string> command_line) {
  const auto options = std::make_shared<RunOptions>();
  options->command = std::move(command_line);
  CLI::App& flags = *program.add_subcommand("run", "Check and time the selected cases");
  add_examples(flags, {"gpubench run --suite softmax --sweep V",
                       "gpubench run --suite softmax --set dtype=bf16 --json base.json",
                       "gpubench run --suite softmax --set dtype=bf16 --baseline base.json",
                       "gpubench run bench.py"});
  add_script_flags(flags, options->script);
  add_plan_flags(flags, *options);
  add_output_flags(flags, *options);
  add_sampling_flags(flags, options->settings);
  add_thermal_flags(flags, options->settings.thermal);
  add_mode_flags(flags, *options);
  add_gate_flags(flags, *options);
  return {&flags, [options] { return run_selection(*options); }};
}

Command add_worker_command(CLI::App& program) {
  CLI::App* flags = program.add_subcommand(worker_command)->group("");
  const CLI::Option* as_rank = flags->add_flag(rank_flag);
  return {flags, [as_rank] {
            serve_as_worker(as_rank->count() > 0);
            return ExitCode::done;
          }};
}

}  // namespace gpubench
