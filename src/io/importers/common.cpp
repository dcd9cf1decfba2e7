#include "src/io/importers/common.hpp"

#include <charconv>
#include <cmath>
#include <unordered_map>

#include <gpubench/detail/statistics.hpp>
#include <gpubench/detail/text.hpp>

#include "src/model/case_id.hpp"

namespace gpubench {
namespace {

template <class Number>
std::optional<Number> parsed(std::string_view text) {
  Number number{};
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && rest == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> per_call(std::optional<double> per_second, double time_us) {
  const double count = per_second.value_or(0) * time_us / 1e6;
  return count >= 0.5 && count < 0x1p62 ? std::optional<std::int64_t>(std::llround(count))
                                        : std::nullopt;
}

}  // namespace

void decode(const JsonIn& json, Figure& figure) {
  const auto number =
      json.is_string() ? parsed<double>(json.get_ref<const std::string&>()) : decoded<double>(json);
  codec::expect(number.has_value(), "a number", json);
  if (std::isfinite(*number)) {
    figure.emplace(*number);
  }
}

void decode(const JsonIn& json, LooseValue& value) {
  value = {json.is_structured() ? Value(json.dump()) : decoded<Value>(json)};
}

std::optional<Value> number_in(std::string_view text) {
  if (const auto integer = parsed<std::int64_t>(text)) {
    return *integer;
  }
  const auto real = parsed<double>(text);
  return real && std::isfinite(*real) ? std::optional<Value>(*real) : std::nullopt;
}

Times times_around(double time_us, std::optional<double> error_us) {
  Times times{.median = time_us};
  if (error_us) {
    times.ci_low = time_us - z_95 * *error_us;
    times.ci_high = time_us + z_95 * *error_us;
  }
  return times;
}

void set_rates(CaseResult& result, double time_us, std::optional<double> bytes_per_s,
               std::optional<double> items_per_s) {
  result.traffic_bytes = per_call(bytes_per_s, time_us);
  result.items = per_call(items_per_s, time_us);
  result.rates = Rates{.items_per_s = items_per_s};
  if (bytes_per_s) {
    result.rates->gb_per_s = *bytes_per_s / 1e9;
  }
}

void number_duplicates(std::vector<CaseResult>& cases) {
  std::unordered_map<std::string, int> counts;
  for (CaseResult& result : cases) {
    const int count = ++counts[identity(result.suite, result.benchmark, result.params)];
    if (count > 1) {
      std::string axis = "repeat";
      while (result.params.find(axis) != nullptr) {
        axis += '_';
      }
      result.params.set(axis, count);
      result.id = spell_id(result.suite, result.benchmark, result.params);
    }
  }
}

void add_param(CaseResult& result, const std::string& axis, const Value& value) {
  if (std::ranges::size(result.params) >= max_axes) {
    throw DecodeError(fmt::format("a case has more than {} axes", max_axes));
  }
  result.params.set(axis, value);
}

std::string exact_pattern(std::string_view text) {
  return "^" + backslash_escaped(text, "^$.|?*+()[]{}") + "$";
}

}  // namespace gpubench
