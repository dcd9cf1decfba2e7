#include "src/model/axis_values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>
#include <gpubench/sweep.hpp>

namespace gpubench {
namespace {

// Holds every 64-bit integer exactly.
using Wide = long double;

std::optional<Wide> parse_decimal(const std::string& text) {
  const char* begin = text.data() + (text.starts_with('+') ? 1 : 0);
  const char* end = text.data() + text.size();
  Wide value = 0;
  const auto parsed = std::from_chars(begin, end, value);
  return parsed.ec == std::errc{} && parsed.ptr == end ? std::optional(value) : std::nullopt;
}

// A bare K, M or G is left out: it could mean either 1000 or 1024.
std::optional<Wide> unit_size(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, Wide>, 10> units{{{"", 1},
                                                                     {"B", 1},
                                                                     {"KiB", 0x1p10},
                                                                     {"MiB", 0x1p20},
                                                                     {"GiB", 0x1p30},
                                                                     {"TiB", 0x1p40},
                                                                     {"kB", 1e3},
                                                                     {"MB", 1e6},
                                                                     {"GB", 1e9},
                                                                     {"TB", 1e12}}};
  const auto found =
      std::ranges::find_if(units, [&](const auto& known) { return same_name(known.first, unit); });
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Wide> parse_power(const std::string& text) {
  const auto caret = text.find('^');
  const auto base = parse_decimal(trimmed(text.substr(0, caret)));
  if (!base || caret == std::string::npos) {
    return base;
  }
  const auto exponent = parse_decimal(trimmed(text.substr(caret + 1)));
  if (!exponent) {
    return std::nullopt;
  }
  return std::copysign(std::pow(std::abs(*base), *exponent), *base);  // -2^4 is -16
}

// Rounded to 15 digits, so that the third value of 0.1:1:0.1 is 0.3.
Value tidied(double value) {
  return *parse_number(fmt::format("{:.15g}", value));
}

// Empty if the item is not a range of numbers.
Values expand_range(const std::string& item) {
  const std::vector<std::string> parts = split_unescaped(item, ':');
  Values bounds;
  for (const std::string& part : parts) {
    if (const auto number = parse_number(part)) {
      bounds.push_back(*number);
    }
  }
  if (bounds.size() != parts.size() || bounds.size() < 2 || bounds.size() > 3) {
    return {};
  }
  bounds.resize(3, Value(1));
  const double first = bounds[0].real();
  const double step = bounds[2].real();
  if (step <= 0 || bounds[1].real() < first) {
    throw UsageError(fmt::format("the range '{}' is empty; write first:last:step, rising", item));
  }
  const double steps = std::floor((bounds[1].real() - first) / step + 1e-9);
  if (!(steps < max_cases) || std::abs(first) > 0x1p63 || std::abs(bounds[1].real()) > 0x1p63) {
    throw UsageError(
        fmt::format("the range '{}' is too large: a plan holds at most {} cases", item, max_cases));
  }
  if (std::ranges::count(bounds, Value::Kind::integer, &Value::kind) == 3) {
    return range(bounds[0].integer(), bounds[1].integer(), bounds[2].integer());
  }
  Values values;
  for (int i = 0; i <= static_cast<int>(steps); ++i) {
    values.push_back(tidied(first + i * step));
  }
  return values;
}

std::vector<std::string> spelled(const Values& values) {
  std::vector<std::string> texts;
  std::ranges::transform(values, std::back_inserter(texts), &Value::spelled);
  return texts;
}

bool names(const TypedValue& typed, const Value& choice) {
  if (choice.kind() != Value::Kind::text) {
    return typed.number == choice;
  }
  const std::string& name = choice.text();
  const bool is_float_type = name == "f16" || name == "f32" || name == "f64";
  return same_name(typed.text, name) ||
         (is_float_type && same_name(typed.text, "fp" + name.substr(1)));
}

}  // namespace

std::optional<Value> parse_number(std::string_view text) {
  std::string digits = trimmed(text);
  std::erase(digits, '_');
  const std::size_t unit_start = digits.find_last_of("0123456789.") + 1;
  const auto unit = unit_size(trimmed(digits.substr(unit_start)));
  const auto count = parse_power(digits.substr(0, unit_start));
  if (!unit || !count || !std::isfinite(static_cast<double>(*count * *unit))) {
    return std::nullopt;
  }
  const Wide value = *count * *unit;
  // 1.1 kB is whole, although 1.1 is not exact in binary.
  const Wide whole = std::round(value);
  if (std::abs(whole) < 0x1p63L && std::abs(value - whole) <= std::abs(value) * 0x1p-62L) {
    return Value(static_cast<std::int64_t>(whole));
  }
  return Value(static_cast<double>(value));
}

std::vector<TypedValue> parse_values(std::string_view text) {
  std::vector<TypedValue> values;
  for (const std::string& part : split_unescaped(text, ',')) {
    const std::string item = trimmed(part);
    // 128,256 could be either, but 32,000 must not become 32 and 0.
    if (!values.empty() && values.back().number && item.size() == 3 && item[0] == '0' &&
        item.find_first_not_of("0123456789") == std::string::npos) {
      throw UsageError(
          fmt::format("in '{}' the comma separates two values; write numbers without "
                      "thousands separators",
                      text));
    }
    const Values expanded = expand_range(item);
    for (const Value& value : expanded) {
      values.push_back({value.spelled(), value});
    }
    if (expanded.empty() && !item.empty()) {
      values.push_back({item, parse_number(item)});
    }
    if (values.size() > max_cases) {
      throw UsageError(fmt::format("too many values: a plan holds at most {} cases", max_cases));
    }
  }
  return values;
}

std::optional<Value> admit(const Axis& axis, const TypedValue& typed) {
  const Domain& domain = axis.domain;
  for (const auto& [alias, meaning] : domain.aliases) {
    if (same_name(typed.text, alias)) {
      return meaning;
    }
  }
  if (!domain.choices.empty()) {
    const auto choice =
        std::ranges::find_if(domain.choices, [&](auto& c) { return names(typed, c); });
    return choice == domain.choices.end() ? std::nullopt : std::optional(*choice);
  }
  if (axis.kind() == Value::Kind::text) {
    return domain.normalise ? domain.normalise(typed.text) : typed.text;
  }
  if (!typed.number || typed.number->real() < domain.least.value_or(-HUGE_VAL) ||
      typed.number->real() > domain.most.value_or(HUGE_VAL)) {
    return std::nullopt;
  }
  if (axis.kind() == Value::Kind::real) {
    return typed.number->real();
  }
  return typed.number->kind() == Value::Kind::integer ? typed.number : std::nullopt;
}

std::string domain_text(const Axis& axis) {
  const Domain& domain = axis.domain;
  if (!domain.choices.empty()) {
    return fmt::to_string(fmt::join(spelled(domain.choices), ", "));
  }
  if (axis.kind() == Value::Kind::text) {
    return "any text";
  }
  std::string text = axis.kind() == Value::Kind::integer ? "whole numbers" : "numbers";
  if (domain.least) {
    text += " from " + Value(*domain.least).spelled();
  }
  if (domain.most) {
    const double exponent = std::log2(*domain.most);
    const bool large_power = exponent >= 20 && exponent == std::floor(exponent);
    text += " to " + (large_power ? fmt::format("2^{}", exponent) : Value(*domain.most).spelled());
  }
  return text;
}

std::string refusal_text(const Axis& axis, const TypedValue& typed) {
  const std::string refusal = fmt::format("{} cannot be '{}'", axis.name, typed.text);
  if (!axis.hint.empty()) {
    return fmt::format("{}; it takes {}; {}", refusal, domain_text(axis), axis.hint);
  }
  if (axis.kind() == Value::Kind::text) {
    return refusal + "; " + suggestion(typed.text, spelled(axis.domain.choices));
  }
  return refusal + "; it takes " + domain_text(axis) +
         (typed.number ? "" : ", written like 4096, 1e6, 2^20, 64MiB or first:last:step");
}

}  // namespace gpubench
