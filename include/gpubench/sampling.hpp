// How many samples a case takes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gpubench {

// When a case has enough samples: the values of --stop.
enum class StopRule { ci, window, entropy };

// As the command line spells them, in that order.
constexpr auto names_of(StopRule /*tag*/) {
  return std::array<std::string_view, 3>{"ci", "window", "entropy"};
}

// Defaults for --warmup, --iters, --stop, --noise and --max-time. The command line overrides them.
struct Sampling {
  std::optional<std::int64_t> warmup{};
  std::optional<std::int64_t> iters{};
  std::optional<StopRule> stop{};
  std::optional<double> noise_percent{};
  std::optional<double> max_time_s{};
};

}  // namespace gpubench
