#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "src/model/case_id.hpp"
#include "src/report/comparison_output.hpp"
#include "src/report/comparison_words.hpp"
#include "src/report/lists.hpp"
#include "src/support/markup.hpp"

namespace gpubench {
namespace {

std::string row(const ComparedCase& compared, bool with_next_step) {
  std::vector<std::string> cells = comparison_cells(compared);
  cells.back() = markdown_code(cells.back());
  if (with_next_step) {
    const std::string reason = markdown_text(reason_without_rerun(compared.reason));
    cells.push_back(reason + (reason.empty() ? "" : ": ") + markdown_code(compared.rerun));
  }
  return markdown_row(cells);
}

std::string table(std::span<const ComparedCase> cases, bool with_next_step, std::size_t room) {
  std::vector<Column> columns = comparison_columns();
  if (with_next_step) {
    columns.push_back({"next step"});
  }
  const auto row_of = [&](const ComparedCase& compared) { return row(compared, with_next_step); };
  return "\n" + markdown_head(columns) + fitted(cases, row_of, room);
}

std::vector<std::string> changed_kernels(const Comparison& comparison) {
  std::vector<std::string> lines;
  for (const ComparedCase& compared : comparison.cases) {
    for (const std::string& line : kernel_lines(compared)) {
      lines.push_back(case_name(compared) + ", " + line);
    }
  }
  return lines;
}

}  // namespace

std::string comparison_markdown(const Comparison& comparison) {
  std::string text = "### gpubench " + outcome_line(comparison) + "\n" +
                     markdown_list("Problems", comparison.problems, std::identity{});
  const std::string lists = markdown_list("Kernels", changed_kernels(comparison), std::identity{}) +
                            markdown_list("Metrics", metric_lines(comparison), std::identity{}) +
                            markdown_list("By suite", comparison.suites, suite_line) +
                            markdown_list("Also changed", comparison.differences, difference_line) +
                            markdown_list("Notes", comparison.notes, std::identity{});
  const auto room = [&] {
    return max_markdown_bytes - std::min(max_markdown_bytes, text.size() + lists.size());
  };
  const std::vector<ComparedCase>& cases = comparison.cases;
  const auto harmless = std::ranges::find_if_not(cases, needs_attention, &ComparedCase::verdict);
  const auto same = std::ranges::find(cases, Verdict::same, &ComparedCase::verdict);
  if (harmless != cases.begin()) {
    text += table({cases.begin(), harmless}, true, room());
  }
  if (same != harmless) {
    text += table({harmless, same}, false, room());
  }
  if (same != cases.end()) {
    text += fmt::format("\n<details><summary>{} same</summary>\n{}\n</details>\n",
                        cases.end() - same, table({same, cases.end()}, false, room()));
  }
  return text + lists;
}

}  // namespace gpubench
