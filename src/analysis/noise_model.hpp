// How far a case's median moves from one process to the next when nothing has changed.
// A run's own interval cannot show this, since all of its samples share one process.
#pragma once

#include <cmath>
#include <string_view>

namespace gpubench {

// The standard deviation of one run's median; the two parts add in quadrature.
struct ProcessNoise {
  double relative;
  double absolute_us;

  double deviation_us(double time_us) const { return std::hypot(relative * time_us, absolute_us); }
};

inline constexpr ProcessNoise gpu_noise{.relative = 0.0015, .absolute_us = 0.12};
inline constexpr ProcessNoise host_noise{.relative = 0.02, .absolute_us = 0.12};

inline ProcessNoise process_noise(std::string_view backend) {
  return backend == "host" ? host_noise : gpu_noise;
}

// The half-width of a change's interval, in standard errors: noise alone passes its upper end once
// in a thousand comparisons.
inline constexpr double interval_z = 3.09;

// A run this many standard deviations from the majority is left out.
inline constexpr double outlier_deviations = 4;

// A change within the tolerance is still unclear if measured noise could hide this many tolerances.
inline constexpr double hidden_tolerances = 2;

}  // namespace gpubench
