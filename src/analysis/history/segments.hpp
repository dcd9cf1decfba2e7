// Splits a series into segments, at the least cost. A value costs its squared distance from its
// segment's line, in deviations, up to a cap; each step and each slope has a price.
#pragma once

#include <algorithm>

#include "src/analysis/history/change_points.hpp"

namespace gpubench {

// Values further from the line all cost the same, so that an outlier cannot pull it.
inline constexpr double capped_deviations = 3;

inline double capped_cost(double distance, double deviation) {
  const double deviations = distance / deviation;
  return std::min(deviations * deviations, capped_deviations * capped_deviations);
}

// Level segments alone.
std::vector<Segment> best_levels(std::span<const double> values, double deviation);

// Replaces runs of those levels by sloping segments, where that costs less.
std::vector<Segment> with_drifts(std::span<const double> values, double deviation,
                                 const std::vector<Segment>& levels);

}  // namespace gpubench
