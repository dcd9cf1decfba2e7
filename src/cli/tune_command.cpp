#include <memory>

#include "src/cli/commands.hpp"
#include "src/cli/flag_values.hpp"
#include "src/cli/help_examples.hpp"
#include "src/cli/measuring_flags.hpp"
#include "src/driver/tuning/tune.hpp"

namespace gpubench {

Command add_tune_command(CLI::App& program, std::vector<std::string> command_line) {
  const auto options = std::make_shared<TuneOptions>();
  RunOptions& run = options->run;
  run.command = std::move(command_line);
  CLI::App& flags = *program.add_subcommand("tune", "Search axes for their fastest values");
  add_examples(flags, {"gpubench tune bench.py --search block,num_warps --budget 60s"});
  add_script_flags(flags, run.script);
  flags.add_option("--search", options->axes, "The axes to search; --set gives them other values")
      ->type_name("AXIS[,AXIS]")
      ->delimiter(',')
      ->allow_extra_args(false);
  flags
      .add_option("--budget", options->budget,
                  "The time of the search, or its points for each workload (default: 60s)")
      ->type_name("TIME or N");
  add_number_flag(
      flags, "--threshold", {"PERCENT", 0, 100, false, "%"},
      [&run](const Value& percent) { run.compare.threshold_percent = percent.real(); },
      "The least gain for which the default is given up (default: 2)");
  flags.add_flag("--resume", run.resume, "Go on with the search that --json holds");
  add_worker_flags(flags, run);
  flags.option_defaults()->group("Output");
  add_choice_flag(
      flags, "--format", {"table", "json"},
      [options](std::size_t index) { options->prints_json = index == 1; },
      "How to print the choices (default: table)");
  add_output_flag(flags, "--json", run.json_path, "Save every point as an ordinary result file");
  add_path_flag(flags, "--header", options->header_path, "Write the choices as a C++ header");
  add_path_flag(flags, "--dict", options->dictionary_path, "Write them as a Python dictionary");
  add_plan_flags(flags, run);
  add_sampling_flags(flags, run.settings);
  add_thermal_flags(flags, run.settings.thermal);
  return {&flags, [options, &run] {
            if (!run.script.path.empty()) {
              require_runnable(run.script);
              run.selection.all = run.selection.all || run.selection.names_nothing();
            }
            return tune(*options);
          }};
}

}  // namespace gpubench
