#include "src/analysis/acceptance.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/model/axis_values.hpp"

namespace gpubench {
namespace {

Acceptance parse_line(const std::string& line, const std::string& place) {
  const std::string tidy = boost::erase_last_copy(line, line.ends_with(" %") ? " " : "\n");
  const std::size_t gap = tidy.find_last_of(" \t");
  const std::string change = tidy.substr(gap + 1);
  const std::size_t amount = change.find('=') + 1;  // 0 without a metric
  const auto percent = change.ends_with('%')
                           ? parse_number(change.substr(amount, change.size() - amount - 1))
                           : std::nullopt;
  const bool is_removal = same_name(change, "removed");
  if (gap == std::string::npos || !(percent || is_removal)) {
    throw UsageError(place + ": write an id or a pattern, then +30%, METRIC=30% or removed");
  }
  return {.line = line,
          .pattern = Pattern(place + ":", trimmed(tidy.substr(0, gap))),
          .is_removal = is_removal,
          .metric = amount == 0 ? "" : change.substr(0, amount - 1),
          .percent = percent ? std::abs(percent->real()) : 0};
}

}  // namespace

std::vector<Acceptance> parse_acceptances(const std::string& text, const std::string& path) {
  if (text.find('\0') != std::string::npos) {
    throw UsageError(path + ": the file is UTF-16 or binary; save it as UTF-8");
  }
  std::vector<Acceptance> acceptances;
  std::istringstream lines(boost::erase_first_copy(text, "\uFEFF"));
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    line = trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
    if (!line.empty() && !line.starts_with('#')) {
      acceptances.push_back(parse_line(line, fmt::format("{}, line {}", path, number)));
    }
  }
  return acceptances;
}

}  // namespace gpubench
