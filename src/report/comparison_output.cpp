#include "src/report/comparison_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <gpubench/detail/text.hpp>

namespace gpubench {

ComparisonFormat parse_comparison_format(const std::string& name) {
  const std::vector<std::string> names{"table", "markdown", "json", "junit"};
  const auto found =
      std::ranges::find_if(names, [&](auto& known) { return same_name(known, trimmed(name)); });
  if (found == names.end()) {
    throw UsageError(
        fmt::format("--format cannot be '{}'; choose from {}", name, fmt::join(names, ", ")));
  }
  return static_cast<ComparisonFormat>(found - names.begin());
}

std::string render_comparison(const Comparison& comparison, ComparisonFormat format) {
  constexpr std::array renderers{comparison_text, comparison_markdown, comparison_json,
                                 comparison_junit};
  return renderers.at(static_cast<std::size_t>(format))(comparison);
}

}  // namespace gpubench
