#include "src/analysis/history/series_noise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <gpubench/detail/statistics.hpp>

#include "src/analysis/history/segments.hpp"

namespace gpubench {
namespace {

// Of one value, from differences between two. Their median size tells the outliers, and the rest
// give a closer figure than it does.
double deviation_from_differences(std::vector<double> differences) {
  constexpr double deviation_per_median = 1.4826;
  constexpr double share_within_cap = 0.9866;  // of a normal distribution's deviation
  for (double& difference : differences) {
    difference = std::abs(difference);
  }
  std::ranges::sort(differences);
  const double rough = deviation_per_median * differences[(differences.size() - 1) / 2];
  differences.erase(std::ranges::upper_bound(differences, capped_deviations * rough),
                    differences.end());
  const double squares =
      std::inner_product(differences.begin(), differences.end(), differences.begin(), 0.0);
  return std::sqrt(squares / static_cast<double>(differences.size()) / 2) / share_within_cap;
}

// How much further apart distant values lie than neighbours do. Clear steps and drift do not count.
double wander_ratio(std::span<const double> values, double deviation) {
  constexpr std::array<std::size_t, 3> lags{7, 10, 13};
  constexpr std::size_t min_differences = 25;
  constexpr double wander_deviations = 4;
  const std::vector<Segment> levels = best_levels(values, wander_deviations * deviation);
  std::vector<double> distant;
  for (const std::size_t lag : lags) {
    std::vector<double> differences;
    for (const Segment& level : levels) {
      for (std::size_t i = level.begin; i + lag < level.end; ++i) {
        differences.push_back(values[i + lag] - values[i]);
      }
    }
    if (differences.size() >= min_differences) {
      std::ranges::transform(differences, std::back_inserter(distant),
                             [drift = median_of(differences)](double one) { return one - drift; });
    }
  }
  return distant.empty() ? 1 : deviation_from_differences(std::move(distant)) / deviation;
}

}  // namespace

SeriesNoise noise_of(std::span<const double> values, double min_deviation) {
  if (values.size() < 3) {
    return {min_deviation};
  }
  std::vector<double> differences;
  for (std::size_t i = 1; i < values.size(); ++i) {
    differences.push_back(values[i] - values[i - 1]);
  }
  const double deviation =
      std::max(min_deviation, deviation_from_differences(std::move(differences)));
  return {deviation, wander_ratio(values, deviation)};
}

double SeriesNoise::deviation() const {
  // Without wander the ratio is 1 but for its own error, which is allowed for.
  constexpr double allowance = 1.3;
  constexpr double max_growth = 1.5;
  return between_neighbours * std::max(1.0, wander * std::min(wander / allowance, max_growth));
}

}  // namespace gpubench
