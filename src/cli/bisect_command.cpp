#include <memory>

#include "src/cli/commands.hpp"
#include "src/cli/flag_values.hpp"
#include "src/cli/help_examples.hpp"
#include "src/cli/measuring_flags.hpp"
#include "src/driver/bisect/bisect.hpp"

namespace gpubench {

Command add_bisect_command(CLI::App& program) {
  const auto options = std::make_shared<BisectOptions>();
  CLI::App& flags = *program.add_subcommand("bisect", "Find the commit behind a slowdown");
  add_examples(
      flags,
      {"gpubench bisect --good v1.0 --bad main --benchmark softmax/forward --set variant=tuned"});
  flags.add_option("--good", options->good, "A commit from before the change")
      ->type_name("REV")
      ->required();
  flags.add_option("--bad", options->bad, "A later one that has it")->type_name("REV")->required();
  flags
      .add_option("--build", options->build,
                  "Builds a commit, at the top of its worktree (default: CMake, into build)")
      ->type_name("COMMAND");
  CLI::Option* program_flag =
      flags
          .add_option(
              "--program", options->program,
              "What that builds, or a command line that starts it (default: build/gpubench)")
          ->type_name("PATH");
  add_script_flags(flags, options->run.script);
  program_flag->excludes("FILE.py");
  add_path_flag(flags, "--repo", options->repository, "The repository (default: this folder's)")
      ->type_name("DIR");
  flags.add_option("--metric", options->metric, "A counter to follow instead of the time")
      ->type_name("NAME");
  add_number_flag(
      flags, "--threshold", {"PERCENT", 0, 1e6, false, "%"},
      [options](const Value& percent) { options->threshold_percent = percent.real(); },
      "The least change between the two ends that is searched for (default: 0.3)");
  add_plan_flags(flags, options->run);
  add_sampling_flags(flags, options->run.settings);
  add_worker_flags(flags, options->run);
  add_thermal_flags(flags, options->run.settings.thermal);
  return {&flags, [options, &flags] {
            if (RunOptions& run = options->run; !run.script.path.empty()) {
              require_runnable(run.script);
              run.selection.all = run.selection.all || run.selection.names_nothing();
              options->build = flags.count("--build") > 0 ? options->build : "true";
            }
            return bisect(*options);
          }};
}

}  // namespace gpubench
