#include <algorithm>

#include <gpubench/detail/text.hpp>

#include "src/report/comparison_output.hpp"
#include "src/report/comparison_words.hpp"

namespace gpubench {
namespace {

std::string section(const std::string& title, const auto& items, const auto& line_of) {
  std::string text;
  for (const auto& item : items) {
    text += "  " + printable(line_of(item)) + "\n";
  }
  return text.empty() ? "" : "\n" + title + "\n" + text;
}

std::string next_steps(const std::vector<ComparedCase>& cases) {
  std::string text;
  for (const ComparedCase& compared : cases) {
    if (needs_attention(compared.verdict)) {
      text += "\n" + printable(case_name(compared)) + "\n  " + printable(finding_line(compared)) +
              "\n  " + printable(compared.rerun) + "\n";
    }
  }
  return text;
}

}  // namespace

std::string comparison_text(const Comparison& comparison) {
  Table table{comparison_columns()};
  std::ranges::transform(comparison.cases, std::back_inserter(table.rows), comparison_cells);
  return aligned_text(without_empty_columns(table)) + next_steps(comparison.cases) +
         section("Metrics", metric_lines(comparison), std::identity{}) +
         section("By suite", comparison.suites, suite_line) +
         section("Also changed", comparison.differences, difference_line) +
         section("Notes", comparison.notes, std::identity{}) +
         section("Problems", comparison.problems, std::identity{}) + "\n" +
         outcome_line(comparison) + "\n";
}

}  // namespace gpubench
