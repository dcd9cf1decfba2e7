// How far a case's median moves from one process to the next when nothing has changed.
// A run's own interval cannot show this, since all of its samples share one process.
#pragma once

#include <algorithm>
#include <cmath>

#include "src/model/results.hpp"

namespace gpubench {

// The standard deviation of one run's median; the two parts add in quadrature.
struct ProcessNoise {
  double relative;
  double absolute_us;

  double deviation_us(double time_us) const { return std::hypot(relative * time_us, absolute_us); }
};

inline constexpr ProcessNoise event_noise{.relative = 0.0015, .absolute_us = 0.12};
inline constexpr ProcessNoise graph_noise{.relative = 0.0015, .absolute_us = 0.01};
inline constexpr ProcessNoise host_noise{.relative = 0.02, .absolute_us = 0.12};

// The gap between two launches differs from process to process, and all of a call's gaps alike.
inline constexpr double event_noise_per_gap_us = 0.09;
// At the power cap the clock follows the card's temperature.
inline constexpr double capped_relative_noise = 0.005;

inline ProcessNoise process_noise(const CaseResult& result) {
  if (result.backend == "host") {
    return host_noise;
  }
  const Method method = result.method.value_or(Method{});
  const auto launches = static_cast<double>(std::max<std::int64_t>(method.launches.value_or(1), 1));
  ProcessNoise noise = method.timer == "graph" ? graph_noise : event_noise;
  noise.absolute_us +=
      (launches - 1) * (method.timer == "graph" ? graph_noise.absolute_us : event_noise_per_gap_us);
  if (result.conditions && result.conditions->power_capped) {
    noise.relative = capped_relative_noise;
  }
  return noise;
}

// The half-width of a change's interval, in standard errors: noise alone passes its upper end once
// in a thousand comparisons.
inline constexpr double interval_z = 3.09;

// A run this many standard deviations from the majority is left out.
inline constexpr double outlier_deviations = 4;

// A change within the tolerance is still unclear if measured noise could hide this many tolerances.
inline constexpr double hidden_tolerances = 2;

}  // namespace gpubench
