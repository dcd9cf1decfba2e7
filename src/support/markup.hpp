// Users' text inside Markdown, XML and HTML, where it must stay text.
#pragma once

#include <string>
#include <string_view>

#include "src/support/table.hpp"

namespace gpubench {

// Each gives one line, which is safe in a table's cell too.
std::string markdown_text(std::string_view text);
std::string markdown_code(std::string_view text);

// These take plain text. The head is the line of headings and the rule under it.
std::string markdown_head(const std::vector<Column>& columns);
std::string markdown_table(const Table& table);

// This takes cells that are Markdown already.
std::string markdown_row(const std::vector<std::string>& cells);

// For an element's content or a quoted attribute.
std::string xml_text(std::string_view text);

}  // namespace gpubench
