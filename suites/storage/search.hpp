// The largest count that passes, given that all below it would.
#pragma once

#include <algorithm>
#include <cstdint>

namespace gpubench::storage {

// From below, since a trial far beyond the answer takes long. 0 if even 1 fails.
std::int64_t max_passing(std::int64_t limit, const auto& passes) {
  std::int64_t passing = 0;
  for (std::int64_t failing = limit + 1; failing - passing > 1;) {
    const std::int64_t trial =
        failing > limit ? std::clamp<std::int64_t>(2 * passing, 1, limit) : (passing + failing) / 2;
    (passes(trial) ? passing : failing) = trial;
  }
  return passing;
}

}  // namespace gpubench::storage
