#include <memory>

#include "src/cli/commands.hpp"
#include "src/cli/flag_values.hpp"
#include "src/cli/help_examples.hpp"
#include "src/report/report.hpp"

namespace gpubench {

Command add_report_command(CLI::App& program) {
  const auto request = std::make_shared<ReportRequest>();
  CLI::App& flags = *program.add_subcommand("report", "Show saved results; as a table by default");
  add_examples(flags, {"gpubench report results.json --html report.html"});
  flags.add_option("FILE", request->inputs, "Result files, or folders of them");
  add_output_flag(flags, "--html", request->html, "Write one page of charts that works offline");
  add_output_flag(flags, "--markdown", request->markdown, "Write the tables as Markdown");
  add_output_flag(flags, "--csv", request->csv, "Write one row per case");
  flags.add_option("--best", request->best_axes, "Show each shape's fastest value of these axes")
      ->type_name("AXIS[,AXIS]")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->excludes("--html", "--markdown", "--csv");
  add_selection_flags(flags, request->selection);
  return {&flags, [request] {
            write_report(*request);
            return ExitCode::done;
          }};
}

}  // namespace gpubench
