#include "src/measure/statistics.hpp"

#include <boost/math/distributions/binomial.hpp>

#include <algorithm>
#include <numeric>

namespace gpubench {
namespace {

double median_of_sorted(const std::vector<double>& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

// The most samples that can be left out at each end while the median stays inside at 95%.
std::size_t outside_interval(std::size_t count) {
  // The quantile is rounded down, to the largest k with P(at most k below the median) <= 2.5%.
  const boost::math::binomial below_median(static_cast<double>(count), 0.5);
  return static_cast<std::size_t>(quantile(below_median, 0.025));
}

}  // namespace

Times summarise(std::vector<double> samples, double step_us) {
  std::ranges::sort(samples);
  const std::size_t count = samples.size();
  Times times{
      .median = median_of_sorted(samples),
      .mean = std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(count),
      .min = samples.front(),
      .max = samples.back()};
  if (count >= fewest_for_interval) {
    const std::size_t outside = outside_interval(count);
    times.ci_low = std::max(0.0, std::min(samples[outside], times.median - step_us / 2));
    times.ci_high = std::max(samples[count - 1 - outside], times.median + step_us / 2);
  }
  return times;
}

bool is_precise(const Times& times, double noise_percent, double step_us) {
  if (!times.ci_low || !times.ci_high) {
    return false;
  }
  // Event times are floats, so a difference of one step can read as a little more.
  const double allowed = std::max(times.median * noise_percent / 100, step_us * 1.1);
  return std::max(*times.ci_high - times.median, times.median - *times.ci_low) <= allowed;
}

std::vector<double> thinned(const std::vector<double>& samples, std::size_t most) {
  std::vector<double> kept(std::min(samples.size(), most));
  for (std::size_t i = 0; i < kept.size(); ++i) {
    kept[i] = samples[i * samples.size() / kept.size()];
  }
  return kept;
}

}  // namespace gpubench
