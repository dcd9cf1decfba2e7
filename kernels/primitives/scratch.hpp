// The layout of the scratch memory that every primitive takes.
#pragma once

#include <cstdint>

#include "kernels/common/grid_reduce.hpp"
#include "kernels/common/lookback.hpp"

namespace gpubench::primitives {

inline constexpr int max_reduce_blocks = 4096;
inline constexpr int max_sort_keys = 1 << 16;
inline constexpr int max_short_tiles = 1024;

// What a launch over tiles needs. A slot for each tile follows the struct.
struct alignas(256) TileScratch {
  kernels::Word counter;

  __device__ kernels::LookbackSlot* slots() {
    return reinterpret_cast<kernels::LookbackSlot*>(this + 1);
  }
};

struct alignas(256) Scratch {
  // First, so that a scan of a short input needs no more of the struct than the slots it uses.
  TileScratch short_input;
  kernels::LookbackSlot short_input_slots[max_short_tiles];

  alignas(256) kernels::Word reduce_counter;
  alignas(256) kernels::Word hit;  // see search.cu; zero between calls
  alignas(256) kernels::ReduceSlot reduce_slots[max_reduce_blocks];
  std::int64_t key_counts[max_sort_keys];  // see counting_sort.cu; zero between calls
  std::int64_t key_ends[max_sort_keys];

  TileScratch long_input;  // last, since its slots have no limit

  TileScratch* for_tiles(std::int64_t tiles) {
    return tiles <= max_short_tiles ? &short_input : &long_input;
  }
};

}  // namespace gpubench::primitives
