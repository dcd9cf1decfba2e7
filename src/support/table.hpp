// A table of text, aligned for a terminal.
#pragma once

#include <string>
#include <vector>

namespace gpubench {

enum class Align { left, right };

struct Column {
  std::string heading;
  Align align = Align::left;
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;  // one cell for each column
};

Table without_empty_columns(const Table& table);

std::string aligned_text(const Table& table);

}  // namespace gpubench
