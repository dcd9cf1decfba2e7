// Joins a worker's device, gate and settings to the sampler.
#pragma once

#include "src/worker/context.hpp"

namespace gpubench {

struct SamplingJob {
  Timer& timer;
  const TimedWork& work;  // the same call without the timer, to load the card with
  Sampling settings;
  ProgressListener listener;
  double heavy_below_us = 0;  // see PowerSetup
  double mode_gap_us = 0;     // see SamplerSetup
  bool is_among_ranks = false;
  std::optional<double> race_cutoff_us{};  // see race(), which then replaces the policy
};

// On a GPU, under the run's power policy.
Measurement sample_under_policy(WorkerContext& context, const SamplingJob& job);

// The time of a call that is known to reach the power cap, such as a ceiling's matrix product.
double heavy_call_us(WorkerContext& context, const TimedWork& work);

}  // namespace gpubench
