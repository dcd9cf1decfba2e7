// The centre and spread of a few figures read from a file.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

namespace gpubench {

inline constexpr double errors_at_95_percent = 1.96;

struct Moments {
  double count = 0;
  double mean = 0;
  double squares = 0;  // of the distances from the mean, summed

  double deviation() const { return count > 1 ? std::sqrt(squares / (count - 1)) : 0; }
};

// Both need at least one value.
inline Moments moments_of(std::span<const double> values) {
  Moments moments{.count = static_cast<double>(values.size())};
  moments.mean = std::reduce(values.begin(), values.end()) / moments.count;
  for (const double value : values) {
    moments.squares += (value - moments.mean) * (value - moments.mean);
  }
  return moments;
}

inline double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

// The standard error of the median of normally distributed samples.
inline double median_error(double deviation, double count) {
  return deviation * std::sqrt(std::numbers::pi / 2 / count);
}

}  // namespace gpubench
