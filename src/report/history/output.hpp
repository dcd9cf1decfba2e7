// A history for a terminal, a CI job's summary, a script or a browser.
#pragma once

#include <string>

#include "src/analysis/history/history.hpp"

namespace gpubench {

enum class HistoryFormat { table, markdown, json };
constexpr auto names_of(HistoryFormat /*tag*/) {
  return std::array<std::string_view, 3>{"table", "markdown", "json"};
}

std::string history_text(const History& history);
std::string history_markdown(const History& history);  // fits a comment on GitHub
std::string history_json(const History& history);
std::string history_page(const History& history);

}  // namespace gpubench
