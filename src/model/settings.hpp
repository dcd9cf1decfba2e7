// The flags that decide how a case is measured. A result file records them under these keys.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include <gpubench/sampling.hpp>

namespace gpubench {

inline constexpr std::int64_t max_samples = 10'000'000;  // of one case

enum class Mode { measure, check_only, profile };
constexpr auto names_of(Mode /*tag*/) {
  return std::array<std::string_view, 3>{"measure", "check_only", "profile"};
}

enum class TimerChoice { events, kernel };
constexpr auto names_of(TimerChoice /*tag*/) {
  return std::array<std::string_view, 2>{"events", "kernel"};
}

enum class ThermalMode { automatic, strict, off };
constexpr auto names_of(ThermalMode /*tag*/) {
  return std::array<std::string_view, 3>{"auto", "strict", "off"};
}

struct ThermalSettings {
  ThermalMode mode = ThermalMode::automatic;
  std::optional<double> min_temperature_c;
  std::optional<double> max_temperature_c;
  double timeout_s = 30;  // for one case's waiting, heating and retaking together
};

struct Settings {
  Mode mode = Mode::measure;
  TimerChoice timer = TimerChoice::events;
  bool check = true;
  bool energy = false;
  std::int64_t seed = 42;
  Sampling sampling;
  ThermalSettings thermal;
  std::optional<std::int64_t> eviction_bytes;

  static void fields(auto& self, auto&& field) {
    field("mode", self.mode);
    field("timer", self.timer);
    field("check", self.check);
    field("energy", self.energy);
    field("seed", self.seed);
    field("warmup", self.sampling.warmup);
    field("iters", self.sampling.iters);
    field("stop", self.sampling.stop);
    field("noise_percent", self.sampling.noise_percent);
    field("max_time_s", self.sampling.max_time_s);
    field("thermal", self.thermal.mode);
    field("min_gpu_temp_c", self.thermal.min_temperature_c);
    field("max_gpu_temp_c", self.thermal.max_temperature_c);
    field("thermal_timeout_s", self.thermal.timeout_s);
    field("eviction_bytes", self.eviction_bytes);
  }
};

}  // namespace gpubench
