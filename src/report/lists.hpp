// Titled lists of lines, for a terminal and in Markdown. An empty list gives nothing.
#pragma once

#include <fmt/format.h>

#include <string>

#include <gpubench/detail/text.hpp>

#include "src/support/markup.hpp"

namespace gpubench {

std::string text_list(const std::string& title, const auto& items, const auto& line_of) {
  std::string text;
  for (const auto& item : items) {
    text += "  " + printable(line_of(item)) + "\n";
  }
  return text.empty() ? "" : "\n" + title + "\n" + text;
}

// GitHub takes 65,536 characters. Bytes are counted, and room is left for a heading of the user's.
inline constexpr std::size_t max_markdown_bytes = 64'000;
inline constexpr std::size_t max_list_bytes = 3'000;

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

std::string markdown_list(const std::string& title, const auto& items, const auto& line_of) {
  const auto bullet = [&](const auto& item) { return "- " + markdown_text(line_of(item)) + "\n"; };
  return items.empty() ? "" : "\n**" + title + "**\n\n" + fitted(items, bullet, max_list_bytes);
}

}  // namespace gpubench
