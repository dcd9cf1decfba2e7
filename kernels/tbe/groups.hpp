// How the embedding kernels use thread groups: a group works on one row or bag at a time, and each
// of its threads on a few consecutive columns.
#pragma once

#include <algorithm>

#include <gpubench/gpu/launch.hpp>

#include "kernels/common/thread_group.hpp"
#include "kernels/tbe/model.hpp"

namespace gpubench::tbe {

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

// A HIP launch holds fewer than 2^32 threads along x, so a larger grid continues along z.
inline dim3 grid_for(std::int64_t groups, dim3 block, std::int64_t max_x_threads = 1LL << 31) {
  const std::int64_t blocks = kernels::blocks_for_groups(groups, block);
  const std::int64_t layers = std::max<std::int64_t>(divide_up(blocks, max_x_threads / block.x), 1);
  return {static_cast<unsigned>(divide_up(blocks, layers)), 1, static_cast<unsigned>(layers)};
}

// The group's index in such a grid, which may have a few groups too many.
__device__ inline int group_index() {
  return static_cast<int>((blockIdx.z * gridDim.x + blockIdx.x) * blockDim.y + threadIdx.y);
}

__device__ inline float group_sum(float value) {
  return kernels::group_sum<max_group_size>(value);
}

__device__ inline int stage_size() {
  return group_size() * staged_per_thread;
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
