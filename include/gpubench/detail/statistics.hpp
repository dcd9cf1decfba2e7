// The statistics that the harness and the suites share. Each function needs at least one value.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace gpubench {

// The half-width of a normal distribution's 95% interval, in standard deviations.
inline constexpr double z_95 = 1.96;

struct Moments {
  double count = 0;
  double mean = 0;
  double squares = 0;  // of the distances from the mean, summed

  double deviation() const;             // the sample standard deviation; 0 for one value
  double population_deviation() const;  // divides by the count, as NumPy's std() does
};

Moments moments_of(std::span<const double> values);

double median_of(std::vector<double> values);
double median_of_sorted(std::span<const double> sorted);

// The standard error of the median of normally distributed samples.
double median_error(double deviation, double count);

// With fewer, even the smallest and largest sample miss the median more than 5% of the time.
inline constexpr std::size_t min_samples_for_interval = 6;

struct Interval {
  double low;
  double high;
};

// The median's 95% interval. It lies between two order statistics, so it assumes no distribution.
std::optional<Interval> median_interval(std::span<const double> sorted);

// The least-squares line through values that are one step apart. Needs two of them.
struct LineFit {
  double slope;
  double r_squared;  // 1 if the values are all equal
};

LineFit fit_line(std::span<const double> values);

// At most `count` of the values, evenly spaced and in their order. There may be none.
std::vector<double> thinned(const std::vector<double>& values, std::size_t count);

// `count` evenly spaced quantiles, which keep the distribution's shape and both of its ends. Fewer
// values than that are returned as they are.
std::vector<double> quantiles_of(std::vector<double> values, std::size_t count);

}  // namespace gpubench
