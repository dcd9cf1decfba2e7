#include "src/support/table.hpp"

#include <algorithm>

#include <gpubench/detail/text.hpp>

namespace gpubench {
namespace {

// One very long cell must not widen every row.
constexpr std::size_t max_column_width = 120;

std::size_t width_of(const std::string& cell) {
  const auto starts_a_character = [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; };
  return static_cast<std::size_t>(std::ranges::count_if(printable(cell), starts_a_character));
}

}  // namespace

Table without_empty_columns(const Table& table) {
  Table kept;
  kept.rows.resize(table.rows.size());
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    if (std::ranges::all_of(table.rows, [c](const auto& row) { return row[c].empty(); })) {
      continue;
    }
    kept.columns.push_back(table.columns[c]);
    for (std::size_t r = 0; r < table.rows.size(); ++r) {
      kept.rows[r].push_back(table.rows[r][c]);
    }
  }
  return kept;
}

std::string aligned_text(const Table& table) {
  std::vector<std::string> headings;
  std::vector<std::size_t> widths;
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    headings.push_back(table.columns[c].heading);
    widths.push_back(width_of(headings.back()));
    for (const auto& row : table.rows) {
      widths[c] = std::max(widths[c], std::min(width_of(row[c]), max_column_width));
    }
  }
  const auto line = [&](const std::vector<std::string>& cells) {
    std::string text;
    for (std::size_t c = 0; c < cells.size(); ++c) {
      const std::string padding(widths[c] - std::min(widths[c], width_of(cells[c])), ' ');
      const bool left = table.columns[c].align == Align::left;
      text += "  " + (left ? printable(cells[c]) + padding : padding + printable(cells[c]));
    }
    text.erase(text.find_last_not_of(' ') + 1);
    return text + "\n";
  };
  std::string text = line(headings);
  for (const auto& row : table.rows) {
    text += line(row);
  }
  return text;
}

}  // namespace gpubench
