#include "src/worker/sampling/race.hpp"

#include <algorithm>

namespace gpubench {

Measurement race(const SamplerSetup& setup, double cutoff_us) {
  constexpr std::int64_t first_samples = 3;
  constexpr double more_samples = 16;
  constexpr double max_race_us = 100'000;
  const auto sample = [&](const Sampling& settings) {
    return take_samples({.timer = setup.timer,
                         .clock = setup.clock,
                         .gate = setup.gate,
                         .listener = setup.listener,
                         .settings = settings,
                         .default_max_time_s = setup.default_max_time_s,
                         .turns = setup.turns,
                         .mode_gap_us = setup.mode_gap_us});
  };
  Measurement first = sample({.warmup = 1, .iters = first_samples});
  const double least_us = std::ranges::min(first.samples_us);
  const auto affordable =
      static_cast<std::int64_t>(std::min(more_samples, max_race_us / std::max(least_us, 1.0)));
  if (least_us > cutoff_us || affordable <= first_samples) {
    return first;
  }
  return sample({.warmup = 0, .iters = affordable});
}

}  // namespace gpubench
