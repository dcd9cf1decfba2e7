// How noisy a series is, whatever its steps, drifts and outliers.
#pragma once

#include <span>

namespace gpubench {

struct SeriesNoise {
  double between_neighbours = 0;  // the standard deviation of one value, as its neighbours show it
  double wander = 1;              // how many times that it is among values some ten runs apart

  // What a step must stand out from. Noise that wanders looks like steps, so it counts for more.
  double deviation() const;
};

SeriesNoise noise_of(std::span<const double> values, double min_deviation);

}  // namespace gpubench
