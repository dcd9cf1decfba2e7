#include "src/analysis/noise_model.hpp"

#include <algorithm>

namespace gpubench {
namespace {

constexpr ProcessNoise kernel_noise{0.0015, 0.06, 0.25};
constexpr ProcessNoise graph_noise{0.0015, 0.01, 0.02};
constexpr ProcessNoise batch_noise{0.0015, 0.06, 0.25};   // nvbench's, of launches back to back
constexpr ProcessNoise blocking_noise{0.0015, 0.6, 0.5};  // the host's clock, around GPU work
constexpr ProcessNoise cold_host_noise{0.02, 0.12, 0.5};
constexpr ProcessNoise hot_host_noise{0.02, 0.008, 0.02};
constexpr ProcessNoise loop_noise{0.02, 0.00005, 0.0002};  // a mean over millions of CPU calls

// The gap between two launches differs from process to process, and all of a call's gaps alike.
constexpr double event_noise_per_gap_us = 0.09;
// A short kernel that writes can take 0.7 µs more for the whole life of one process. For longer
// calls the threshold covers that.
constexpr double short_call_us = 20;
constexpr double short_call_noise_us = 0.19;
// At the power cap the clock follows the card's temperature.
constexpr double capped_relative_noise = 0.005;

}  // namespace

ProcessNoise process_noise(const CaseResult& result) {
  const Method method = result.method.value_or(Method{});
  // No device event resolves a call of under a microsecond.
  if (method.timer == "loop" || (method.timer == "manual" && result.time_us->median < 1)) {
    return loop_noise;
  }
  if (result.backend == "host") {
    return result.method && method.eviction_bytes == 0 ? hot_host_noise : cold_host_noise;
  }
  const auto gaps = static_cast<double>(std::max<std::int64_t>(method.launches.value_or(1) - 1, 0));
  ProcessNoise noise = event_noise;
  if (method.timer == "graph") {
    noise = graph_noise;
    noise.absolute_us *= 1 + gaps;
  } else if (method.timer == "kernel" || method.timer == "batch") {
    noise = method.timer == "kernel" ? kernel_noise : batch_noise;
  } else if (method.timer == "host") {
    noise = blocking_noise;
  } else {
    noise.absolute_us += gaps * event_noise_per_gap_us;
    if (method.timer == "events" && result.time_us->median < short_call_us) {
      noise.absolute_us = std::max(noise.absolute_us, short_call_noise_us);
    }
  }
  if (result.conditions && result.conditions->power_capped) {
    noise.relative = capped_relative_noise;
  }
  return noise;
}

double interval_t(double degrees_of_freedom) {
  // Student's, but no wider than for four: with fewer it would pass nearly anything.
  return degrees_of_freedom <= 4 ? 3.75 : (degrees_of_freedom <= 5 ? 3.36 : interval_z);
}

}  // namespace gpubench
