// A history for a terminal, and in Markdown.
#include <algorithm>
#include <span>

#include "src/report/history/output.hpp"
#include "src/report/history/words.hpp"
#include "src/report/lists.hpp"

namespace gpubench {
namespace {

// A new driver may move every case at once.
std::span<const HistoryChange> shown_of(const ChangeGroup& group) {
  constexpr std::size_t max_rows = 20;
  return std::span(group).first(std::min(group.size(), max_rows));
}

// Each is a label and its text.
std::vector<std::pair<std::string, std::string>> lines_under(const History& history,
                                                             const ChangeGroup& group) {
  std::vector<std::pair<std::string, std::string>> lines;
  if (const std::size_t more = group.size() - shown_of(group).size(); more > 0) {
    lines.emplace_back(fmt::format("{} more", more), "--format json lists all");
  }
  for (const std::string& line : also_changed_lines(group)) {
    lines.emplace_back("also changed", line);
  }
  if (const std::string command = bisect_command(history, group.front()); !command.empty()) {
    lines.emplace_back("find the commit", command);
  }
  for (const HistoryChange& change : shown_of(group)) {
    if (change.status == ChangeStatus::failing) {
      lines.emplace_back("to accept", acceptance_line(change));
    }
  }
  return lines;
}

std::string closing_lists(const History& history, const auto& list) {
  return list("Worse in the last run, and not yet confirmed", history.unconfirmed,
              [&](const Unconfirmed& last) { return unconfirmed_line(history, last); }) +
         list("Ceilings", history.ceiling_changes,
              [&](const HistoryChange& change) { return ceiling_line(history, change); }) +
         list("Notes", history.notes, std::identity{});
}

}  // namespace

std::string history_text(const History& history) {
  std::string text;
  for (const ChangeGroup& group : history.groups) {
    Table table{change_columns()};
    for (const HistoryChange& change : shown_of(group)) {
      table.rows.push_back(change_cells(history, change));
    }
    text += "\n" + printable(group_heading(history, group)) + "\n" + aligned_text(table);
    for (const auto& [label, line] : lines_under(history, group)) {
      text += fmt::format("  {}: {}\n", label, printable(line));
    }
  }
  text += closing_lists(history, [](const auto&... arguments) { return text_list(arguments...); });
  return (text + "\n" + history_outcome_line(history) + "\n").substr(1);
}

std::string history_markdown(const History& history) {
  const auto group_markdown = [&](const ChangeGroup& group) {
    std::string text = fmt::format("\n**{}**\n\n{}", markdown_text(group_heading(history, group)),
                                   markdown_head(change_columns()));
    for (const HistoryChange& change : shown_of(group)) {
      std::vector<std::string> cells = change_cells(history, change);
      const std::string name = markdown_code(cells.back());
      std::ranges::transform(cells, cells.begin(), markdown_text);
      cells.back() = name;
      text += markdown_row(cells);
    }
    text += "\n";
    for (const auto& [label, line] : lines_under(history, group)) {
      text += fmt::format("- {}: {}\n", label, markdown_code(line));
    }
    return text;
  };
  const std::string lists =
      closing_lists(history, [](const auto&... arguments) { return markdown_list(arguments...); });
  return "### gpubench " + history_outcome_line(history) + "\n" +
         fitted(history.groups, group_markdown, max_markdown_bytes - lists.size()) + lists;
}

}  // namespace gpubench
