#include "src/support/markup.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <gpubench/detail/text.hpp>

namespace gpubench {
namespace {

std::string with_entities(std::string text) {
  boost::replace_all(text, "&", "&amp;");
  boost::replace_all(text, "<", "&lt;");
  boost::replace_all(text, ">", "&gt;");
  return text;
}

// A file's name, unlike its content, need not be UTF-8.
std::string one_line_of_utf8(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char>(printable(text));
}

}  // namespace

std::string markdown_text(std::string_view text) {
  return with_entities(backslash_escaped(one_line_of_utf8(text), "`*_[]|~$#"));
}

std::string markdown_code(std::string_view text) {
  const std::string line = one_line_of_utf8(text);
  // Renderers disagree on these inside a code span in a table.
  const bool plain = !line.empty() && line.find_first_of("`|<\\") == std::string::npos;
  return plain ? "`" + line + "`" : markdown_text(text);
}

std::string markdown_row(const std::vector<std::string>& cells) {
  return fmt::format("| {} |\n", fmt::join(cells, " | "));
}

std::string markdown_head(const std::vector<Column>& columns) {
  std::vector<std::string> headings;
  std::vector<std::string> rules;
  for (const Column& column : columns) {
    headings.push_back(markdown_text(column.heading));
    rules.emplace_back(column.align == Align::right ? "--:" : "---");
  }
  return markdown_row(headings) + markdown_row(rules);
}

std::string markdown_table(const Table& table) {
  std::string text = markdown_head(table.columns);
  for (std::vector<std::string> row : table.rows) {
    std::ranges::transform(row, row.begin(), markdown_text);
    text += markdown_row(row);
  }
  return text;
}

std::string xml_text(std::string_view text) {
  std::string escaped = with_entities(one_line_of_utf8(text));
  boost::replace_all(escaped, "\"", "&quot;");
  // Valid in JSON, but XML has no way to write these two.
  boost::replace_all(escaped, "\uFFFE", "\uFFFD");
  boost::replace_all(escaped, "\uFFFF", "\uFFFD");
  return escaped;
}

}  // namespace gpubench
