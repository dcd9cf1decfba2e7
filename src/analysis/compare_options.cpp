#include "src/analysis/compare_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <set>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

namespace gpubench {
namespace {

using Units = std::initializer_list<std::pair<std::string_view, double>>;

// A number that is not negative, times the size of the unit after it.
std::optional<double> quantity(std::string_view typed, Units units) {
  const std::string text = trimmed(typed);
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string unit_name = trimmed(rest);
  const auto* unit = std::ranges::find_if(
      units, [&](const auto& known) { return same_name(known.first, unit_name); });
  if (error != std::errc{} || unit == units.end() || number < 0 ||
      !std::isfinite(number * unit->second)) {
    return std::nullopt;
  }
  return number * unit->second;
}

// Whether a match ends at the '=' of an axis, and needs that axis's name to do so: true of
// (V|batch), and not of softmax.*, which ends anywhere.
bool ends_in_axis(const Pattern& pattern, const std::vector<std::string>& ids) {
  std::set<std::string> heads;  // of the ids, up to the name of an axis
  for (const std::string& id : ids) {
    if (same_name(id, pattern.expression())) {
      return false;
    }
    if (pattern.matches(id)) {
      for (auto end = id.find('='); end != std::string::npos; end = id.find('=', end + 1)) {
        heads.insert(id.substr(0, end));
      }
    }
  }
  if (heads.empty()) {
    return false;
  }
  const Pattern at_end(pattern.flag(), "(?:" + pattern.expression() + ")=$");
  return std::ranges::any_of(heads, [&](const std::string& head) {
    return at_end.matches(head + "=") &&
           !at_end.matches(head.substr(0, head.find_last_of("[,") + 1) + "_=");
  });
}

}  // namespace

double CompareOptions::threshold_for(const std::string& id) const {
  const auto rule = std::find_if(pattern_thresholds.rbegin(), pattern_thresholds.rend(),
                                 [&](const PatternThreshold& r) { return r.pattern.matches(id); });
  return rule == pattern_thresholds.rend() ? threshold_percent : rule->percent;
}

void CompareOptions::refuse_slips(const std::vector<std::string>& ids) const {
  for (const PatternThreshold& threshold : pattern_thresholds) {
    if (ends_in_axis(threshold.pattern, ids)) {
      throw UsageError(fmt::format(
          "--threshold '{0}' names a value of an axis, and no percentage; write {0}=PERCENT",
          threshold.typed));
    }
  }
}

void CompareOptions::add_threshold(const std::string& text) {
  const auto equals = text.rfind('=');  // the last, since a pattern may hold axis=value
  const auto percent = quantity(text.substr(equals + 1), {{"", 1}, {"%", 1}});
  if (!percent) {
    throw UsageError(fmt::format(
        "--threshold '{}': write a percentage of 0 or more, like 2 or 0.5%, or REGEX=PERCENT",
        text));
  }
  if (equals == std::string::npos) {
    threshold_percent = *percent;
    return;
  }
  const std::string expression = trimmed(text.substr(0, equals));
  Pattern pattern("--threshold", expression);
  // As a script gives with an empty variable: "=5", "softmax|=5", "variant==5". ".*" is meant.
  if (expression.ends_with('=') ||
      (pattern.matches("") && expression.find('.') == std::string::npos)) {
    throw UsageError(
        fmt::format("--threshold '{}': a part of the pattern is empty; write REGEX=PERCENT, or "
                    "PERCENT alone for every case",
                    text));
  }
  pattern_thresholds.push_back({std::move(pattern), *percent, text});
}

void CompareOptions::set_floor(const std::string& text) {
  // Keyboards give either the micro sign or the Greek letter.
  const auto floor =
      quantity(text, {{"", 1}, {"ns", 1e-3}, {"us", 1}, {"µs", 1}, {"μs", 1}, {"ms", 1e3}});
  if (!floor) {
    throw UsageError(fmt::format(
        "--floor '{}': write a time of 0 or more, like 0.5 (microseconds), 200ns or 1ms", text));
  }
  floor_us = floor;
}

}  // namespace gpubench
