#include "src/support/pattern.hpp"

#include <fmt/format.h>

#include <regex>

#include <gpubench/error.hpp>

namespace gpubench {

Pattern::Pattern(const std::string& flag, const std::string& expression) {
  constexpr std::size_t max_length = 4096;  // std::regex recurses over its pattern
  if (expression.size() > max_length) {
    throw UsageError(fmt::format("{} takes at most {} characters", flag, max_length));
  }
  try {
    search_ = [compiled = std::regex(expression, std::regex::icase | std::regex::nosubs)](
                  const std::string& text) { return std::regex_search(text, compiled); };
  } catch (const std::regex_error& error) {
    throw UsageError(
        fmt::format("{} '{}' is not a regular expression ({}); write \\[ for a bracket, "
                    "or give a whole id to --case",
                    flag, expression, error.what()));
  }
}

}  // namespace gpubench
