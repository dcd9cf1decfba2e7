#include "src/model/times.hpp"

#include <algorithm>

#include <gpubench/detail/statistics.hpp>

namespace gpubench {
namespace {

std::optional<double> margin_us(const Times& times) {
  if (!times.ci_low || !times.ci_high) {
    return std::nullopt;
  }
  return std::max(*times.ci_high - times.median, times.median - *times.ci_low);
}

}  // namespace

Times summarise(std::vector<double> samples, double step_us) {
  std::ranges::sort(samples);
  Times times{.median = median_of_sorted(samples),
              .mean = moments_of(samples).mean,
              .min = samples.front(),
              .max = samples.back()};
  if (const auto interval = median_interval(samples)) {
    times.ci_low = std::max(0.0, std::min(interval->low, times.median - step_us / 2));
    times.ci_high = std::max(interval->high, times.median + step_us / 2);
  }
  return times;
}

std::optional<double> margin_percent(const Times& times) {
  const auto margin = margin_us(times);
  return margin && times.median > 0 ? std::optional(100 * *margin / times.median) : std::nullopt;
}

bool is_precise(const Times& times, double noise_percent, double step_us) {
  const auto margin = margin_us(times);
  // Event times are floats, so a difference of one step can read as a little more.
  return margin && *margin <= std::max(times.median * noise_percent / 100, step_us * 1.1);
}

}  // namespace gpubench
