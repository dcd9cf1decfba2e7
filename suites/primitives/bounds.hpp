// The references' own binary search.
#pragma once

#include "suites/primitives/column.hpp"

namespace gpubench::primitives::suite {

enum class Bound { lower, upper };

// How many of the sorted items are below `ordinal`; for the upper bound, not above it.
GPUBENCH_HOST_DEVICE inline std::int64_t bound_of(const Column& sorted, Ordinal ordinal,
                                                  Bound bound) {
  std::int64_t low = 0;
  std::int64_t high = sorted.size();
  while (low < high) {
    const std::int64_t middle = low + (high - low) / 2;
    const Ordinal item = sorted[middle];
    if (item < ordinal || (item == ordinal && bound == Bound::upper)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace gpubench::primitives::suite
