// Thread groups, for kernels that give each row to as many threads as its length calls for.
//
// A group is the threads that share threadIdx.y. It is either a power of two of lanes within a warp
// (CUB's logical warp), and then a block holds several, or it is a whole block of several warps.
#pragma once

#include <bit>
#include <cstdint>

#include <gpubench/detail/integers.hpp>

#include "kernels/common/block_reduce.hpp"

namespace gpubench::kernels {

// The size of the smallest group that has at least `threads` threads.
inline int group_size_for(int threads) {
  const int warp_size = gpu::limits().warp_size;
  return threads <= warp_size ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(threads)))
                              : divide_up(threads, warp_size) * warp_size;
}

// The block for groups of this size. Those that fit a warp share a block of `block_threads`.
inline dim3 block_of_groups(int group_size, int block_threads) {
  const int groups = group_size <= gpu::limits().warp_size ? block_threads / group_size : 1;
  return {static_cast<unsigned>(group_size), static_cast<unsigned>(groups)};
}

inline unsigned blocks_for_groups(std::int64_t groups, dim3 block) {
  return static_cast<unsigned>(divide_up<std::int64_t>(groups, block.y));
}

__device__ inline int group_size() {
  return static_cast<int>(blockDim.x);
}

__device__ inline int rank_in_group() {
  return static_cast<int>(threadIdx.x);
}

// Every thread gets its group's result. All groups of a warp must call this together, and Op must
// also have warp_reduce(state, lanes), over aligned sets of that many lanes.
template <class Op>
__device__ typename Op::State group_reduce(typename Op::State of_thread, BlockReduce<Op>& storage) {
  if (blockDim.x < gpu::warp_size) {
    return Op::warp_reduce(of_thread, group_size());
  }
  if (blockDim.x == gpu::warp_size) {
    return Op::warp_reduce(of_thread);
  }
  storage.reduce_warps(of_thread);
  return storage.result();
}

// In the functions below, the groups of a warp may be in different branches.

#if defined(GPUBENCH_CUDA)
__device__ inline unsigned group_lane_mask() {
  return blockDim.x >= gpu::warp_size
             ? ~0U
             : ((1U << blockDim.x) - 1) << (threadIdx.y * blockDim.x % gpu::warp_size);
}
#endif

__device__ inline void sync_group() {
  if (blockDim.x > gpu::warp_size) {
    __syncthreads();
    return;
  }
#if defined(GPUBENCH_CUDA)
  __syncwarp(group_lane_mask());
#else
  gpu::sync_warp();
#endif
}

// Every thread of a group of up to MaxThreads gets the same bits. Needs no barrier between calls.
template <int MaxThreads>
__device__ float group_sum(float value) {
#pragma unroll
  for (int distance = gpu::warp_size / 2; distance > 0; distance /= 2) {
    if (distance < group_size()) {
#if defined(GPUBENCH_CUDA)
      value += __shfl_xor_sync(group_lane_mask(), value, distance);
#else
      value += gpu::shuffle_xor(value, distance);
#endif
    }
  }
  if (blockDim.x <= gpu::warp_size) {
    return value;
  }
  __shared__ BlockReduce<Sum<float>, MaxThreads> storage;
  __syncthreads();
  storage.store_warp_result(value);
  float sum = 0;
#pragma unroll 1
  for (unsigned warp = 0; warp < blockDim.x / gpu::warp_size; ++warp) {
    sum += storage.warp_result(warp);
  }
  return sum;
}

}  // namespace gpubench::kernels
