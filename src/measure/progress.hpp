// What a case is doing just now.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace gpubench {

struct Progress {
  std::string phase;
  std::int64_t samples = 0;
  std::optional<double> noise_percent;
  std::optional<double> temperature_c;

  static void fields(auto& self, auto&& field) {
    field("phase", self.phase);
    field("samples", self.samples);
    field("noise_percent", self.noise_percent);
    field("temperature_c", self.temperature_c);
  }
};

// Called only between samples. It may throw to end the case.
using ProgressListener = std::function<void(const Progress&)>;

}  // namespace gpubench
