#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "src/report/comparison_output.hpp"
#include "src/report/comparison_words.hpp"
#include "src/support/markup.hpp"

namespace gpubench {
namespace {

// GitHub takes 65,536 characters. Bytes are counted, and room is left for a heading of the user's.
constexpr std::size_t max_bytes = 64'000;
constexpr std::size_t max_list_bytes = 3'000;

// As many of the items as fit, then the number of those that do not.
std::string fitted(const auto& items, const auto& text_of, std::size_t room) {
  std::string text;
  std::size_t left = items.size();
  for (const auto& item : items) {
    const std::string part = text_of(item);
    if (text.size() + part.size() > room) {
      return text + fmt::format("\n… and {} more; `--format json` lists all.\n", left);
    }
    text += part;
    --left;
  }
  return text;
}

std::string list(const std::string& title, const auto& items, const auto& line_of) {
  const auto bullet = [&](const auto& item) { return "- " + markdown_text(line_of(item)) + "\n"; };
  return items.empty() ? "" : "\n**" + title + "**\n\n" + fitted(items, bullet, max_list_bytes);
}

std::string row(const ComparedCase& compared, bool with_next_step) {
  std::vector<std::string> cells = comparison_cells(compared);
  cells.back() = markdown_code(cells.back());
  if (with_next_step) {
    const std::string reason = markdown_text(compared.reason);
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

}  // namespace

std::string comparison_markdown(const Comparison& comparison) {
  std::string text = "### gpubench " + outcome_line(comparison) + "\n" +
                     list("Problems", comparison.problems, std::identity{});
  const std::string lists = list("Metrics", metric_lines(comparison), std::identity{}) +
                            list("By suite", comparison.suites, suite_line) +
                            list("Also changed", comparison.differences, difference_line) +
                            list("Notes", comparison.notes, std::identity{});
  const auto room = [&] { return max_bytes - std::min(max_bytes, text.size() + lists.size()); };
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
