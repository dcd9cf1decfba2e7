// Samples a call so that the card's power cap acts on it in the same way in every run.
#pragma once

#include "src/worker/sampling/sampler.hpp"

namespace gpubench {

// Knows whether the cap is holding the card's clock down. Lasts from case to case.
class PowerMonitor {
 public:
  PowerMonitor(ThermalGate& gate, Clock& clock, std::function<std::optional<double>()> clock_mhz);

  // By the gate's latest reading, and by the clock. If that has dropped, this waits for the cause.
  bool is_capped();

  // Waits until the card has recovered from the cap: not at all if it has, or never was capped.
  void rest(const ProgressListener& listener);

 private:
  bool sensors_say_capped();

  ThermalGate& gate_;
  Clock& clock_;
  std::function<std::optional<double>()> clock_mhz_;
  double full_mhz_;
  bool flag_is_stuck_ = false;  // some cards report the cap even when idle
};

struct PowerSetup {
  PowerPolicy policy;
  PowerMonitor& monitor;
  // A call that is this quick uses half of the card's arithmetic, and is taken to reach the cap.
  double heavy_below_us;
  std::function<void(std::int64_t calls)> queue_calls;  // back to back, and without waiting
  std::function<void()> wait;
};

// A call that stays below the cap is sampled as take_samples() does it. One that reaches it gets
// pauses under burst. Under sustained it keeps the card at the cap, and its time is the mean.
Measurement take_samples(const SamplerSetup& setup, const PowerSetup& power);

}  // namespace gpubench
