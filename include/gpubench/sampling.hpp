// How many samples a case takes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gpubench {

enum class StopRule { ci, window, entropy };

constexpr auto names_of(StopRule /*tag*/) {
  return std::array<std::string_view, 3>{"ci", "window", "entropy"};
}

// Each is the flag of the same name. The command line wins over a benchmark's own.
struct Sampling {
  std::optional<std::int64_t> warmup{};
  std::optional<std::int64_t> iters{};
  std::optional<StopRule> stop{};
  std::optional<double> noise_percent{};
  std::optional<double> max_time_s{};
};

}  // namespace gpubench
