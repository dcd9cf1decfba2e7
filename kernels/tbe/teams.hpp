// A team is the threads that share threadIdx.y and work on one row, a piece each: a power of two of
// lanes within a warp, or else the whole block. Teams of one warp may take different branches.
#pragma once

#include <algorithm>
#include <bit>

#include <gpubench/detail/integers.hpp>
#include <gpubench/gpu/launch.hpp>
#include <gpubench/gpu/warp.hpp>

#include "kernels/tbe/model.hpp"

namespace gpubench::tbe {

inline constexpr int block_threads = 128;
inline constexpr int largest_team = max_dim / 4;

// A team puts this many ids for each of its threads into shared memory at a time.
inline constexpr int staged_per_thread = 2;

// The block whose teams have at least this many threads.
inline dim3 block_for(int threads) {
  const int warp_size = gpu::limits().warp_size;
  if (threads > warp_size) {
    return {static_cast<unsigned>(divide_up(threads, warp_size) * warp_size)};
  }
  const unsigned team = std::bit_ceil(static_cast<unsigned>(threads));
  return {team, block_threads / team};
}

inline unsigned blocks_for(int teams, dim3 block) {
  return divide_up(teams, static_cast<int>(block.y));
}

__device__ inline int team_number() {
  return static_cast<int>(blockIdx.x * blockDim.y + threadIdx.y);
}

__device__ inline int team_size() {
  return static_cast<int>(blockDim.x);
}

__device__ inline int team_member() {
  return static_cast<int>(threadIdx.x);
}

__device__ inline int block_member() {
  return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
}

__device__ inline int team_window() {
  return team_size() * staged_per_thread;
}

#if defined(GPUBENCH_CUDA)
__device__ inline unsigned team_lanes() {
  return blockDim.x >= gpu::warp_size
             ? ~0U
             : ((1U << blockDim.x) - 1) << (threadIdx.y * blockDim.x % gpu::warp_size);
}
#endif

__device__ inline void sync_team() {
  if (blockDim.x > gpu::warp_size) {
    __syncthreads();
    return;
  }
#if defined(GPUBENCH_CUDA)
  __syncwarp(team_lanes());
#else
  gpu::sync_warp();
#endif
}

// Every thread gets the same bits.
__device__ inline float team_sum(float value) {
#pragma unroll
  for (int distance = gpu::warp_size / 2; distance > 0; distance /= 2) {
    if (distance < team_size()) {
#if defined(GPUBENCH_CUDA)
      value += __shfl_xor_sync(team_lanes(), value, distance);
#else
      value += gpu::shuffle_xor(value, distance);
#endif
    }
  }
  if (blockDim.x <= gpu::warp_size) {
    return value;
  }
  __shared__ float of_warp[largest_team / gpu::warp_size];
  __syncthreads();
  if (threadIdx.x % gpu::warp_size == 0) {
    of_warp[threadIdx.x / gpu::warp_size] = value;
  }
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (unsigned warp = 0; warp < blockDim.x / gpu::warp_size; ++warp) {
    sum += of_warp[warp];
  }
  return sum;
}

// The team's share of the launch's dynamic shared memory, for team_window() items.
template <class Item>
__device__ Item* team_stage() {
  extern __shared__ uint4 stage_memory[];
  return reinterpret_cast<Item*>(stage_memory) + threadIdx.y * team_window();
}

template <class Item>
std::size_t stage_bytes(dim3 block) {
  return sizeof(Item) * block.x * block.y * staged_per_thread;
}

// use(i, load(i)) for this thread's share of the first team_window() i below `count`, loads first.
template <class Load, class Use>
__device__ void share_window(int count, Load load, Use use) {
  decltype(load(0)) loaded[staged_per_thread] = {};
#pragma unroll
  for (int step = 0; step < staged_per_thread; ++step) {
    if (const int i = step * team_size() + team_member(); i < count) {
      loaded[step] = load(i);
    }
  }
#pragma unroll
  for (int step = 0; step < staged_per_thread; ++step) {
    if (const int i = step * team_size() + team_member(); i < count) {
      use(i, loaded[step]);
    }
  }
}

}  // namespace gpubench::tbe
