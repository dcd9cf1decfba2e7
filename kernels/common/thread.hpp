// A thread's position in its warp and block.
#pragma once

#include <cstdint>

#include <gpubench/gpu/launch.hpp>
#include <gpubench/gpu/warp.hpp>

namespace gpubench::kernels {

inline constexpr int max_block_threads = 1024;
inline constexpr int last_lane = gpu::warp_size - 1;
inline constexpr int cache_line_bytes = 128;

// These four take the block to be one-dimensional.
__device__ inline int thread_index() {
  return static_cast<int>(threadIdx.x);
}

__device__ inline int warp_index() {
  return static_cast<int>(threadIdx.x / gpu::warp_size);
}

__device__ inline bool in_first_warp() {
  return threadIdx.x < gpu::warp_size;
}

__device__ inline int block_size() {
  return static_cast<int>(blockDim.x);
}

// The thread's index in a two-dimensional block.
__device__ inline int flat_thread_index() {
  return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
}

}  // namespace gpubench::kernels
