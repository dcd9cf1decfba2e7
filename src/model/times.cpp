#include "src/model/times.hpp"

#include <algorithm>
#include <cmath>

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

Times summarise_by_mean(const std::vector<double>& samples) {
  Times times = summarise(samples, 0);
  times.median = to_nanoseconds(*times.mean);
  times.ci_low = times.ci_high = std::nullopt;
  // Neighbouring samples are alike, so the interval comes from the means of stretches of them.
  constexpr std::size_t stretches = 6;
  constexpr double t_95 = 2.571;  // Student's, for five degrees of freedom
  if (const std::size_t length = samples.size() / stretches; length > 0) {
    std::vector<double> means(stretches);
    for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
      means[stretch] = moments_of(std::span(samples).subspan(stretch * length, length)).mean;
    }
    const double margin = t_95 * moments_of(means).deviation() / std::sqrt(stretches);
    times.ci_low = std::max(0.0, times.median - margin);
    times.ci_high = times.median + margin;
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
