// Odd-even transposition sort by a block. Each round orders every other pair of neighbours, so m
// rounds sort keys that are out of order only within runs of m.
#pragma once

#include <algorithm>

#include "kernels/common/thread.hpp"

namespace gpubench::primitives {

// A thread holds `Count` consecutive unsigned keys in registers.
template <class Key, int Count, int Threads>
class TranspositionSort {
 public:
  // Shared memory for the keys that threads pass to their neighbours. Rounds use the two halves in
  // turn, which saves a barrier.
  struct Edges {
    Key firsts[2][Threads];
    Key lasts[2][Threads];
  };

  __device__ explicit TranspositionSort(const Key* shared) {
#pragma unroll
    for (int i = 0; i < pair_count; ++i) {
      pairs_[i] = reinterpret_cast<const Pair*>(shared)[threadIdx.x * pair_count + i];
    }
  }

  // By the whole block.
  __device__ void sort(unsigned longest_run, Edges& edges) {
    const unsigned thread = threadIdx.x;
    Key& first = pairs_[0].low;
    Key& last = pairs_[pair_count - 1].high;
#pragma unroll 1
    for (unsigned round = 0; round < longest_run; round += 2) {
#pragma unroll
      for (Pair& pair : pairs_) {
        order(pair.low, pair.high);
      }
      if (round + 1 == longest_run) {
        break;
      }
      const unsigned half = round / 2 % 2;
      edges.firsts[half][thread] = first;
      edges.lasts[half][thread] = last;
#pragma unroll
      for (int i = 1; i < pair_count; ++i) {
        order(pairs_[i - 1].high, pairs_[i].low);
      }
      __syncthreads();
      if (thread > 0) {
        first = std::max(first, edges.lasts[half][thread - 1]);
      }
      if (thread + 1 < Threads) {
        last = std::min(last, edges.firsts[half][thread + 1]);
      }
    }
  }

  template <class StoredAs>
  __device__ void store(Key* shared, StoredAs stored_as) const {
#pragma unroll
    for (int i = 0; i < pair_count; ++i) {
      reinterpret_cast<Pair*>(shared)[threadIdx.x * pair_count + i] = {stored_as(pairs_[i].low),
                                                                       stored_as(pairs_[i].high)};
    }
  }

 private:
  static constexpr int pair_count = Count / 2;
  static_assert(Count % 4 == 2, "an odd number of pairs lets threads start in different banks");

  struct alignas(2 * sizeof(Key)) Pair {
    Key low;
    Key high;
  };

  __device__ static void order(Key& low, Key& high) {
    const Key lower = std::min(low, high);
    high = std::max(low, high);
    low = lower;
  }

  Pair pairs_[pair_count];
};

}  // namespace gpubench::primitives
