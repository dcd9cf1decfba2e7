// Binary searches by one thread, as std::partition_point but over indices.
#pragma once

#include <gpubench/gpu/runtime.hpp>

namespace gpubench::kernels {

// The first index from `low` up to `high` for which is_before() is false, or `high`. It must be
// false for all later ones too.
template <class Index, class IsBefore>
__device__ Index partition_point(Index low, Index high, IsBefore is_before) {
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// The same in fewer reads, if the answer is within a few times `step` of `guess`: a galloping
// search. Since the steps grow, the first that turns back leaves the range.
template <class Index, class IsBefore>
__device__ Index partition_point_near(Index low, Index high, Index guess, Index step,
                                      IsBefore is_before) {
  for (; guess >= low && guess < high; step *= 4) {
    if (is_before(guess)) {
      low = guess + 1;
      guess += step;
    } else {
      high = guess;
      guess -= step;
    }
  }
  return partition_point(low, high, is_before);
}

}  // namespace gpubench::kernels
