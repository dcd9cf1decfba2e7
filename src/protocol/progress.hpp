// What a case is doing at the moment.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace gpubench {

enum class Phase {
  starting,
  calibrating,
  setting_up,  // --case-timeout counts from here, so opening the device is not held against a case
  checking,
  varying_inputs,
  resting,
  heating,
  cooling,
  warming_up,
  sampling,
  measuring_energy,
  reading_counters,
  other,  // named by the body, or by a build that has more phases than this one
};

// Users read these, and other builds get them as the phase's name: do not reword them.
constexpr auto names_of(Phase /*tag*/) {
  return std::to_array<std::string_view>({"starting", "measuring the device", "setting up",
                                          "checking", "trying other inputs", "resting", "heating",
                                          "cooling", "warming up", "sampling", "measuring energy",
                                          "reading counters", "working"});
}

struct Progress {
  Phase phase = Phase::starting;
  std::string detail;  // what Phase::other stands for
  std::int64_t samples = 0;
  std::optional<double> noise_percent;
  std::optional<double> temperature_c;
  bool may_compile = false;   // so it may be silent for much longer than other work
  bool is_same_step = false;  // only what it is doing has changed, which is no progress

  std::string description() const {
    return detail.empty() ? std::string(names_of(phase).at(static_cast<std::size_t>(phase)))
                          : detail;
  }

  static void fields(auto& self, auto&& field) {
    field("phase", self.phase);
    field("detail", self.detail);
    field("samples", self.samples);
    field("noise_percent", self.noise_percent);
    field("temperature_c", self.temperature_c);
    field("may_compile", self.may_compile);
    field("is_same_step", self.is_same_step);
  }
};

// Called only between samples. It may throw to end the case.
using ProgressListener = std::function<void(const Progress&)>;

}  // namespace gpubench
