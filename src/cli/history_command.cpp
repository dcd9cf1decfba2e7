#include <memory>

#include "src/cli/commands.hpp"
#include "src/cli/flag_values.hpp"
#include "src/cli/help_examples.hpp"
#include "src/driver/history_request.hpp"

namespace gpubench {

Command add_history_command(CLI::App& program) {
  const auto request = std::make_shared<HistoryRequest>();
  CLI::App& flags = *program.add_subcommand("history", "Find steps and drifts in a folder of runs");
  add_examples(flags, {"gpubench history nights/ --html history.html"});
  flags.add_option("FOLDER", request->folder, "Result files of many commits")->required();
  add_path_flag(flags, "--repo", request->repository, "Order the commits by their ancestry there")
      ->type_name("DIR");
  flags.add_flag("--skip-damaged", request->skips_damaged, "Go on without files that are damaged");
  add_output_flag(flags, "--html", request->html, "Write one page of plots that works offline");
  add_enum_flag<HistoryFormat>(flags, "--format", request->format,
                               "How to print the changes (default: table)");
  flags.option_defaults()->group("Judging");
  add_threshold_flag(flags, request->options.compare);
  add_number_flag(
      flags, "--recent", {"N", 2, 1e9, true},
      [request](const Value& runs) { request->options.recent_runs = runs.integer(); },
      "A slowdown fails if it began within this many runs (default: 20)");
  add_path_flag(flags, "--accepted", request->options.compare.accept_path,
                "A file of accepted slowdowns, one to a line: PATTERN +30%");
  add_selection_flags(flags, request->selection);
  return {&flags, [request] { return show_history(*request); }};
}

}  // namespace gpubench
