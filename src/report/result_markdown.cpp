#include "src/report/result_markdown.hpp"

#include "src/report/explanation.hpp"
#include "src/report/result_table.hpp"
#include "src/support/markup.hpp"

namespace gpubench {
namespace {

std::string run_markdown(const Results& run) {
  std::string text = "## " + markdown_text(run.source) + "\n\n";
  if (!run.context.devices.empty()) {
    text += "- Device: " + markdown_text(device_line(run.context.devices.front())) + "\n";
  }
  text += "- " + counts_line(run.cases) + (run.complete ? "\n" : "; **the run is incomplete**\n");
  for (const CaseResult& result : run.cases) {
    if (result.status == Status::failed) {
      text +=
          "- **FAILED** " + markdown_code(result.id) + ": " + markdown_text(result.reason) + "\n";
    }
  }
  for (const std::string& remark : remark_lines(run)) {
    text += "- " + markdown_text(remark) + "\n";
  }
  for (const auto& [title, table] : benchmark_tables(run.cases)) {
    text += "\n### " + markdown_text(title) + "\n\n" + markdown_table(table);
  }
  return text + explanations_markdown(run);
}

}  // namespace

std::string runs_markdown(const std::vector<Results>& runs) {
  std::string text;
  for (const Results& run : runs) {
    text += (text.empty() ? "" : "\n") + run_markdown(run);
  }
  return text;
}

}  // namespace gpubench
