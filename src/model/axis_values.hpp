// From what users type after --set to the values of an axis.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gpubench/detail/numbers.hpp>
#include <gpubench/domain.hpp>

namespace gpubench {

struct Axis {
  std::string name;
  Values defaults;
  Domain domain;
  std::string hint{};

  Value::Kind kind() const { return defaults.front().kind(); }
};

inline constexpr std::size_t max_cases = 100'000;

struct TypedValue {
  std::string text;
  std::optional<Value> number;
};

// "a,b,c", where each item may be a range first:last:step. Throws UsageError.
std::vector<TypedValue> parse_values(std::string_view text);

// The value as the axis spells it, or nothing if it lies outside the axis's domain.
std::optional<Value> admit(const Axis& axis, const TypedValue& typed);

// "whole numbers from 1 to 16777216", "f32, bf16, f16"
std::string domain_text(const Axis& axis);

// Why admit() refused the value, with the nearest ones.
std::string refusal_text(const Axis& axis, const TypedValue& typed);

}  // namespace gpubench
