// How far a case's median moves from one process to the next when nothing has changed.
// A run's own interval cannot show this, since all of its samples share one process.
#pragma once

#include <cmath>

#include "src/model/results.hpp"

namespace gpubench {

struct ProcessNoise {
  // The standard deviation of one run's median; the two parts add in quadrature.
  double relative;
  double absolute_us;
  double floor_us;  // the least change that counts, unless --floor is given

  double deviation_us(double time_us) const { return std::hypot(relative * time_us, absolute_us); }
};

inline constexpr ProcessNoise event_noise{0.0015, 0.12, 0.5};

// By the timer and the tool that took the case's time.
ProcessNoise process_noise(const CaseResult& result);

// The half-width of a change's interval, in standard errors: noise alone passes its upper end once
// in a thousand comparisons.
inline constexpr double interval_z = 3.09;

// The same for a spread that was seen in few runs, and so may be too small: once in a hundred.
double interval_t(double degrees_of_freedom);

// A change within the tolerance is still unclear if measured noise could hide this many tolerances.
inline constexpr double hidden_tolerances = 2;

// Nothing excuses a case whose fastest samples take this many times the baseline's time.
inline constexpr double large_slowdown = 1.25;

}  // namespace gpubench
