// How the embedding kernels use thread groups: a group works on one row or bag at a time, and each
// of its threads on a few consecutive columns.
#pragma once

#include <gpubench/gpu/launch.hpp>

#include "kernels/common/thread_group.hpp"
#include "kernels/tbe/model.hpp"

namespace gpubench::tbe {

using kernels::blocks_for_groups;
using kernels::group_index;
using kernels::group_size;
using kernels::rank_in_group;
using kernels::sync_group;

inline constexpr int block_threads = 128;
inline constexpr int max_group_size = max_dim / 4;

// A group loads this many ids for each of its threads at a time.
inline constexpr int staged_per_thread = 2;

// The block whose groups have at least this many threads.
inline dim3 block_for(int threads) {
  return kernels::block_of_groups(kernels::group_size_for(threads), block_threads);
}

__device__ inline float group_sum(float value) {
  return kernels::group_sum<max_group_size>(value);
}

__device__ inline int stage_size() {
  return group_size() * staged_per_thread;
}

// The group's part of the dynamic shared memory, which holds stage_size() items.
template <class Item>
__device__ Item* group_stage() {
  extern __shared__ uint4 stage_memory[];
  return reinterpret_cast<Item*>(stage_memory) + threadIdx.y * stage_size();
}

template <class Item>
std::size_t stage_bytes(dim3 block) {
  return sizeof(Item) * block.x * block.y * staged_per_thread;
}

// The group calls use(i, load(i)) for each i below both `count` and stage_size(). A thread issues
// all its loads first.
template <class Load, class Use>
__device__ void group_load_then_use(int count, Load load, Use use) {
  decltype(load(0)) loaded[staged_per_thread] = {};
#pragma unroll
  for (int step = 0; step < staged_per_thread; ++step) {
    if (const int i = step * group_size() + rank_in_group(); i < count) {
      loaded[step] = load(i);
    }
  }
#pragma unroll
  for (int step = 0; step < staged_per_thread; ++step) {
    if (const int i = step * group_size() + rank_in_group(); i < count) {
      use(i, loaded[step]);
    }
  }
}

}  // namespace gpubench::tbe
