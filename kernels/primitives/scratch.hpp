// The layout of the scratch memory that every primitive takes.
#pragma once

#include <cstdint>

#include "kernels/common/grid_reduce.hpp"
#include "kernels/common/lookback.hpp"

namespace gpubench::primitives {

inline constexpr int max_reduce_blocks = 4096;
inline constexpr int max_sort_keys = 1 << 16;

struct alignas(256) Scratch {
  alignas(256) kernels::Word reduce_counter;
  alignas(256) kernels::Word tile_counter;
  alignas(256) kernels::Word hit;  // see search.cu; zero between calls
  alignas(256) kernels::ReduceSlot reduce_slots[max_reduce_blocks];
  std::int64_t key_counts[max_sort_keys];  // see counting_sort.cu; zero between calls
  std::int64_t key_ends[max_sort_keys];

  // One for each tile, after the struct.
  __device__ kernels::LookbackSlot* tile_slots() {
    return reinterpret_cast<kernels::LookbackSlot*>(this + 1);
  }
};

}  // namespace gpubench::primitives
