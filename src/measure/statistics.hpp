// Summaries of samples that assume nothing of their distribution.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "src/results/model.hpp"
#include "src/results/moments.hpp"

namespace gpubench {

// With fewer, even the smallest and largest sample miss the median more than 5% of the time.
inline constexpr std::size_t fewest_for_interval = 6;

// No timer is finer, and further digits would only swell the files.
inline double to_nanoseconds(double microseconds) {
  return std::round(microseconds * 1000) / 1000;
}

// The interval lies between two order statistics, and is widened to the timer's step.
Times summarise(std::vector<double> samples, double step_us);

// Whether the median is known to within this percentage, or to within the timer's step.
bool is_precise(const Times& times, double noise_percent, double step_us);

// At most `most` samples, evenly spaced and in their order.
std::vector<double> thinned(const std::vector<double>& samples, std::size_t most);

}  // namespace gpubench
