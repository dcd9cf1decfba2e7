// A comparison for a terminal, a pull request, a script or a CI system.
#pragma once

#include <string>

#include "src/analysis/comparison.hpp"

namespace gpubench {

enum class ComparisonFormat { table, markdown, json, junit };
constexpr auto names_of(ComparisonFormat /*tag*/) {
  return std::array<std::string_view, 4>{"table", "markdown", "json", "junit"};
}

std::string render_comparison(const Comparison& comparison, ComparisonFormat format);

std::string comparison_text(const Comparison& comparison);
std::string comparison_markdown(const Comparison& comparison);  // fits a comment on GitHub
std::string comparison_json(const Comparison& comparison);
std::string comparison_junit(const Comparison& comparison);

}  // namespace gpubench
