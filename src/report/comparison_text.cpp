#include <algorithm>

#include <gpubench/detail/text.hpp>

#include "src/report/comparison_output.hpp"
#include "src/report/comparison_words.hpp"
#include "src/report/lists.hpp"

namespace gpubench {
namespace {

std::string next_steps(const std::vector<ComparedCase>& cases) {
  std::string text;
  for (const ComparedCase& compared : cases) {
    if (needs_attention(compared.verdict)) {
      text += "\n" + printable(case_name(compared)) + "\n  " + printable(finding_line(compared));
      for (const std::string& line : kernel_lines(compared)) {
        text += "\n  " + printable(line);
      }
      text += "\n  " + printable(compared.rerun) + "\n";
    }
  }
  return text;
}

}  // namespace

std::string comparison_text(const Comparison& comparison) {
  Table table{comparison_columns()};
  std::ranges::transform(comparison.cases, std::back_inserter(table.rows), comparison_cells);
  return aligned_text(without_empty_columns(table)) + next_steps(comparison.cases) +
         text_list("Metrics", metric_lines(comparison), std::identity{}) +
         text_list("By suite", comparison.suites, suite_line) +
         text_list("Also changed", comparison.differences, difference_line) +
         text_list("Notes", comparison.notes, std::identity{}) +
         text_list("Problems", comparison.problems, std::identity{}) + "\n" +
         outcome_line(comparison) + "\n";
}

}  // namespace gpubench
