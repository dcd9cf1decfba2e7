// Warp-wide operations for device code. Every lane of the warp must take part in each.
#pragma once

#include <cstdint>

#include <gpubench/gpu/runtime.hpp>

namespace gpubench::gpu {

// True in device code only; launch code reads limits().warp_size.
#if defined(__GFX8__) || defined(__GFX9__)
inline constexpr int warp_size = 64;
#else
inline constexpr int warp_size = 32;
#endif

// The thread's lane in its warp, in a block whose x extent is a multiple of the warp size, or that
// has no other.
__device__ inline int own_lane() {
  return static_cast<int>(threadIdx.x % warp_size);
}

// The value of lane `from_lane`.
template <class T>
__device__ T shuffle(T value, int from_lane) {
#if defined(GPUBENCH_HIP)
  return __shfl(value, from_lane);
#else
  return __shfl_sync(~0U, value, from_lane);
#endif
}

// The value of the lane that is `distance` lower. The first `distance` lanes get their own.
template <class T>
__device__ T shuffle_up(T value, int distance) {
#if defined(GPUBENCH_HIP)
  return __shfl_up(value, distance);
#else
  return __shfl_up_sync(~0U, value, distance);
#endif
}

// The value of the lane whose number differs in the bits of `lane_mask`.
template <class T>
__device__ T shuffle_xor(T value, int lane_mask) {
#if defined(GPUBENCH_HIP)
  return __shfl_xor(value, lane_mask);
#else
  return __shfl_xor_sync(~0U, value, lane_mask);
#endif
}

// Bit i is the vote of lane i.
__device__ inline std::uint64_t ballot(bool vote) {
#if defined(GPUBENCH_HIP)
  return __ballot(vote ? 1 : 0);
#else
  return __ballot_sync(~0U, vote ? 1 : 0);
#endif
}

// A barrier for the warp that also orders its lanes' memory accesses.
__device__ inline void sync_warp() {
#if defined(GPUBENCH_HIP)
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#else
  __syncwarp();
#endif
}

// Combines `value` over aligned groups of `lanes` lanes; every lane gets its group's result.
template <class T, class Combine>
__device__ T warp_reduce(T value, Combine combine, int lanes = warp_size) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    value = combine(value, shuffle_xor(value, distance));
  }
  return value;
}

// The sum or the maximum of the whole warp: one instruction from compute capability 8.0 on.
__device__ inline unsigned warp_sum(unsigned value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, value);
#else
  return warp_reduce(value, [](unsigned a, unsigned b) { return a + b; });
#endif
}

__device__ inline unsigned warp_max(unsigned value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, value);
#else
  return warp_reduce(value, [](unsigned a, unsigned b) { return a > b ? a : b; });
#endif
}

}  // namespace gpubench::gpu
