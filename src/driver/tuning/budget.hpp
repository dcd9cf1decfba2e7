// How long `gpubench tune` searches.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpubench {

// Exactly one is set.
struct Budget {
  std::optional<double> seconds;       // for all workloads together
  std::optional<std::int64_t> points;  // for each workload
};

// From "400", "60s", "5min" or "1h". Throws UsageError, also for a budget that compares nothing.
Budget parse_budget(const std::string& text);

}  // namespace gpubench
