#include <boost/math/distributions/binomial.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <gpubench/detail/statistics.hpp>

namespace gpubench {

double Moments::deviation() const {
  return count > 1 ? std::sqrt(squares / (count - 1)) : 0;
}

double Moments::population_deviation() const {
  return std::sqrt(squares / count);
}

Moments moments_of(std::span<const double> values) {
  Moments moments{.count = static_cast<double>(values.size())};
  moments.mean = std::accumulate(values.begin(), values.end(), 0.0) / moments.count;
  for (const double value : values) {
    moments.squares += (value - moments.mean) * (value - moments.mean);
  }
  return moments;
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return median_of_sorted(values);
}

double median_of_sorted(std::span<const double> sorted) {
  return std::midpoint(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]);
}

double median_error(double deviation, double count) {
  return deviation * std::sqrt(std::numbers::pi / 2 / count);
}

std::optional<Interval> median_interval(std::span<const double> sorted) {
  if (sorted.size() < min_samples_for_interval) {
    return std::nullopt;
  }
  // The quantile is rounded down, to the largest k with P(at most k below the median) <= 2.5%.
  const boost::math::binomial below_median(static_cast<double>(sorted.size()), 0.5);
  const auto outside = static_cast<std::size_t>(quantile(below_median, 0.025));
  return Interval{sorted[outside], sorted[sorted.size() - 1 - outside]};
}

LineFit fit_line(std::span<const double> values) {
  const Moments moments = moments_of(values);
  const double n = moments.count;
  double covariance = 0;
  double position = -(n - 1) / 2;
  for (const double value : values) {
    covariance += position++ * value;
  }
  const double slope = covariance / (n * (n * n - 1) / 12);
  return {slope, moments.squares > 0 ? slope * covariance / moments.squares : 1};
}

std::vector<double> thinned(const std::vector<double>& values, std::size_t count) {
  std::vector<double> kept(std::min(values.size(), count));
  for (std::size_t i = 0; i < kept.size(); ++i) {
    kept[i] = values[i * values.size() / kept.size()];
  }
  return kept;
}

std::vector<double> quantiles_of(std::vector<double> values, std::size_t count) {
  if (values.size() > count) {
    std::ranges::sort(values);
    for (std::size_t i = 0; i < count; ++i) {
      values[i] = values[i * (values.size() - 1) / (count - 1)];
    }
    values.resize(count);
  }
  return values;
}

}  // namespace gpubench
