#include "src/driver/tuning/budget.hpp"

#include <fmt/format.h>

#include <array>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/model/axis_values.hpp"

namespace gpubench {

Budget parse_budget(const std::string& text) {
  constexpr std::array<std::pair<std::string_view, double>, 6> units{
      {{"ms", 0.001}, {"s", 1}, {"sec", 1}, {"m", 60}, {"min", 60}, {"h", 3600}}};
  const std::size_t unit_start = text.find_last_of("0123456789.") + 1;
  const std::string unit = trimmed(text.substr(unit_start));
  const std::optional<Value> number = parse_number(text.substr(0, unit_start));
  for (const auto& [name, seconds] : units) {
    if (number && number->real() > 0 && same_name(unit, name)) {
      return {.seconds = number->real() * seconds};
    }
  }
  if (!number || number->kind() != Value::Kind::integer || !unit.empty()) {
    throw UsageError(fmt::format(
        "--budget '{}': write a number of points, as 400, or a time above zero, as 60s or 5min",
        text));
  }
  if (number->integer() < 2) {
    throw UsageError(fmt::format(
        "--budget {} is too small: a search needs at least 2 points, the default and another",
        number->integer()));
  }
  if (number->real() > max_cases) {
    throw UsageError(
        fmt::format("--budget {} is too large: a search tries at most {} points", text, max_cases));
  }
  return {.points = number->integer()};
}

}  // namespace gpubench
