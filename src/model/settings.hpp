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

enum class TimerChoice { events, kernel, graph };
constexpr auto names_of(TimerChoice /*tag*/) {
  return std::array<std::string_view, 3>{"events", "kernel", "graph"};
}

// What a kernel that can reach the card's power cap is timed on: a rested card, or one at the cap.
enum class PowerPolicy { burst, sustained };
constexpr auto names_of(PowerPolicy /*tag*/) {
  return std::array<std::string_view, 2>{"burst", "sustained"};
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
  PowerPolicy power = PowerPolicy::burst;
  bool check = true;
  bool energy = false;
  std::optional<bool> explain;  // unset rather than false, as it is in older files
  std::int64_t seed = 42;
  Sampling sampling;
  ThermalSettings thermal;
  std::optional<std::int64_t> eviction_bytes;

  static void fields(auto& self, auto&& field) {
    field("mode", self.mode);
    field("timer", self.timer);
    field("power", self.power);
    field("check", self.check);
    field("energy", self.energy);
    field("explain", self.explain);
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
