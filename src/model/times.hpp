// The summary of a case's samples.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "src/model/fields.hpp"

namespace gpubench {

// Microseconds per call. The interval bounds the median at 95%.
struct Times {
  double median = 0;
  std::optional<double> mean;
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> ci_low;
  std::optional<double> ci_high;

  static void fields(auto& self, auto&& field) {
    field("median", self.median, Required{});
    field("mean", self.mean);
    field("min", self.min);
    field("max", self.max);
    field("ci_low", self.ci_low);
    field("ci_high", self.ci_high);
  }
};

inline constexpr double max_time_us = 1e15;  // 31 years; keeps sums of squares finite

// No timer is finer, and further digits would only swell the files.
inline double to_nanoseconds(double microseconds) {
  return std::round(microseconds * 1000) / 1000;
}

// Needs a sample. The interval is at least as wide as the timer's resolution, `step_us`.
Times summarise(std::vector<double> samples, double step_us);

// The same for samples that swing slowly: `median` holds their mean, and the interval bounds that.
Times summarise_by_mean(const std::vector<double>& samples);

// The larger distance from the median to an end of its interval, in percent of the median.
std::optional<double> margin_percent(const Times& times);

// Whether the median is known to within this percentage, or to within the timer's resolution.
bool is_precise(const Times& times, double noise_percent, double step_us);

}  // namespace gpubench
