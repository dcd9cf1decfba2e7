#include <memory>

#include "src/cli/commands.hpp"
#include "src/cli/help_examples.hpp"
#include "src/driver/baseline_update.hpp"

namespace gpubench {

Command add_baseline_command(CLI::App& program) {
  const auto request = std::make_shared<BaselineRequest>();
  CLI::App& baseline = *program.add_subcommand("baseline", "Keep a baseline up to date");
  CLI::App& flags = *baseline.add_subcommand("update", "Accept cases of NEW into BASE");
  add_examples(flags, {"gpubench baseline update base.json new.json --filter variant=tuned"});
  flags.add_option("BASE", request->base, "The baseline: a result file, or a folder of them");
  flags.add_option("NEW", request->next, "The results to accept; all, unless some are selected");
  flags.add_flag("--prune", request->prune, "Remove the selected cases that NEW does not time");
  flags.add_flag("--dry-run", request->dry_run, "Show the edits, and write nothing");
  add_selection_flags(flags, request->selection);
  return {&baseline, [request] {
            if (request->base.empty() || request->next.empty()) {
              throw UsageError("write gpubench baseline update BASE NEW [selection]");
            }
            return update_baseline_files(*request);
          }};
}

}  // namespace gpubench
