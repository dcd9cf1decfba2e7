#include "src/model/validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include <gpubench/error.hpp>

#include "src/model/case_id.hpp"

namespace gpubench {
namespace {

constexpr std::size_t max_id_bytes = 8192;  // std::regex recurses over the text that it searches

bool is_time(double us) {
  return us >= 0 && us <= max_time_us;
}

bool are_times(const Times& times) {
  return is_time(times.median) && is_time(std::abs(times.ci_low.value_or(0))) &&
         is_time(times.ci_high.value_or(0));
}

// JSON has no NaN and no infinity.
bool can_be_written(const Value& value) {
  return value.kind() != Value::Kind::real || std::isfinite(value.real());
}

std::string fault_of(const CaseResult& result) {
  if (std::ranges::size(result.params) > max_axes) {
    return fmt::format("it has more than {} axes", max_axes);
  }
  if (!std::ranges::all_of(result.params, can_be_written, &Point::Entry::second) ||
      (result.comparison_axis && !can_be_written(result.comparison_axis->reference))) {
    return "the value of an axis is not a finite number";
  }
  if (result.id.size() > max_id_bytes) {
    return fmt::format("its id is longer than {} bytes", max_id_bytes);
  }
  if ((result.time_us && !are_times(*result.time_us)) ||
      !std::ranges::all_of(result.attempts, are_times, &Attempt::time_us) ||
      !std::ranges::all_of(result.samples_us, is_time)) {
    return "a time is negative, too large or not a number";
  }
  return "";
}

}  // namespace

std::optional<std::string> first_invalid(const Results& results) {
  if (const auto& shard = results.context.shard;
      shard && (shard->index < 1 || shard->index > shard->count)) {
    return fmt::format("at .context.shard: there is no shard {} of {}", shard->index, shard->count);
  }
  std::unordered_set<std::string> seen;
  for (const CaseResult& result : results.cases) {
    const bool is_first =
        seen.insert(identity(result.suite, result.benchmark, result.params)).second;
    const std::string fault =
        is_first ? fault_of(result) : "it appears twice; keep repeated runs as files in a folder";
    if (!fault.empty()) {
      return fmt::format("at case {}, {}: {}", &result - results.cases.data() + 1,
                         result.id.substr(0, 200), fault);
    }
  }
  return std::nullopt;
}

void validate_results(const Results& results) {
  if (const auto fault = first_invalid(results)) {
    throw UsageError(results.source + ": " + *fault);
  }
}

}  // namespace gpubench
