// A machine that follows a script, in time that passes only when it is told to.
#pragma once

#include <functional>

#include "src/worker/sampling/sampler.hpp"

namespace gpubench {

struct FakeMachine : Clock, Sensors, Timer {
  double time_s = 0;
  std::int64_t calls = 0;
  int heatings = 0;
  int processes = 1;
  double mode_gap_us = 0;
  std::function<double()> next_us = [] { return 100.0; };
  std::function<Reading()> reading = [] { return Reading{.temperature_c = 35, .too_hot = false}; };

  double now_s() override { return time_s; }
  void sleep(double seconds) override { time_s += seconds; }
  Reading read() override { return reading(); }
  std::optional<int> other_processes(int own) override { return processes - own; }
  double step_us() const override { return 0.032; }

  double sample_us(std::int64_t /*number*/) override {
    const double sample = next_us();
    time_s += (sample + 100) / 1e6;  // with the eviction
    ++calls;
    return sample;
  }

  ThermalGate gate(ThermalSettings settings) {
    const auto heat = [this] {
      ++heatings;
      time_s += 0.01;
    };
    return {settings, *this, *this, heat, 1};
  }

  Measurement measure(ThermalGate& held_by, Sampling sampling = {}, std::int64_t turns = 1) {
    return take_samples(
        {*this, *this, held_by, [](const Progress&) {}, sampling, 2, turns, 0, mode_gap_us});
  }

  Measurement measure(Sampling sampling = {}, ThermalSettings thermal = {},
                      std::int64_t turns = 1) {
    ThermalGate fresh = gate(thermal);
    return measure(fresh, sampling, turns);
  }
};

}  // namespace gpubench
