// Stands in for HIP's header: the vector types and device functions that the kernels use.
#pragma once

#include <math.h>
#include <string.h>

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tests/emulator/emulator.hpp"

struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};
struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
struct alignas(16) ulonglong2 {
  unsigned long long x, y;
};

inline float2 make_float2(float x, float y) {
  return {x, y};
}
inline float4 make_float4(float x, float y, float z, float w) {
  return {x, y, z, w};
}
inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) {
  return {x, y, z, w};
}

// Warps and blocks.

template <class T>
  requires(std::is_arithmetic_v<T> && sizeof(T) <= 8)
T __shfl(T value, int from_lane) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  bits = gpubench::emulator::shuffle(bits, from_lane);
  memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
T __shfl_up(T value, int distance) {
  const int lane = gpubench::emulator::lane_index();
  return __shfl(value, lane < distance ? lane : lane - distance);
}

template <class T>
T __shfl_xor(T value, int lane_mask) {
  const int lane = gpubench::emulator::lane_index();
  return __shfl(value, lane_mask < gpubench::emulator::warp_size() ? lane ^ lane_mask : lane);
}

inline unsigned long long __ballot(int vote) {
  return gpubench::emulator::ballot(vote != 0);
}
inline void __syncthreads() {
  gpubench::emulator::sync_block(false);
}
inline int __syncthreads_count(int vote) {
  return gpubench::emulator::sync_block(vote != 0);
}
inline int __syncthreads_or(int vote) {
  return __syncthreads_count(vote) > 0 ? 1 : 0;
}
#define __builtin_amdgcn_wave_barrier ::gpubench::emulator::sync_warp

// There is no clock, so a kernel that reads one cannot be tested here.
inline long long wall_clock64() {
  __builtin_trap();
}

// Memory. Only one lane runs at a time, so every access is atomic and in order.

#define __builtin_amdgcn_fence(order, scope)
inline void __threadfence() {}

// Blocks wait for each other with these, so here the others get their turns.
#define __hip_atomic_load(from, order, scope) (::gpubench::emulator::yield(), *(from))
#define __hip_atomic_store(to, value, order, scope) (::gpubench::emulator::yield(), *(to) = (value))

template <class T>
T __ldg(const T* from) {
  return *from;
}

template <class T>
T atomicExch(T* to, std::type_identity_t<T> value) {
  return std::exchange(*to, value);
}
template <class T>
T atomicCAS(T* to, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return atomicExch(to, *to == expected ? value : *to);
}
template <class T>
T atomicAdd(T* to, std::type_identity_t<T> value) {
  return atomicExch(to, *to + value);
}
template <class T>
T atomicSub(T* to, std::type_identity_t<T> value) {
  return atomicExch(to, *to - value);
}
template <class T>
T atomicMax(T* to, std::type_identity_t<T> value) {
  return atomicExch(to, *to < value ? value : *to);
}
template <class T>
T atomicOr(T* to, std::type_identity_t<T> value) {
  return atomicExch(to, *to | value);
}
inline unsigned atomicInc(unsigned* to, unsigned last) {
  return atomicExch(to, *to >= last ? 0 : *to + 1);
}

// Arithmetic. What a GPU approximates is exact here.

template <class A, class B>
std::common_type_t<A, B> min(A a, B b) {
  return b < a ? b : a;
}
template <class A, class B>
std::common_type_t<A, B> max(A a, B b) {
  return a < b ? b : a;
}

#define __builtin_amdgcn_exp2f exp2f
inline float __fdividef(float a, float b) {
  return a / b;
}
inline float __frcp_rn(float value) {
  return 1 / value;
}
inline unsigned __float_as_uint(float value) {
  return std::bit_cast<unsigned>(value);
}
inline float __uint_as_float(unsigned bits) {
  return std::bit_cast<float>(bits);
}

inline unsigned __popc(unsigned bits) {
  return std::popcount(bits);
}
inline unsigned __popcll(unsigned long long bits) {
  return std::popcount(bits);
}
inline int __clz(int bits) {
  return std::countl_zero(static_cast<unsigned>(bits));
}
inline int __clzll(long long bits) {
  return std::countl_zero(static_cast<unsigned long long>(bits));
}
inline unsigned __ffs(int bits) {
  return __builtin_ffs(bits);
}
inline unsigned __umulhi(unsigned a, unsigned b) {
  return std::uint64_t{a} * b >> 32;
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return (std::uint64_t{high} << 32 | low) << (shift & 31) >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return (std::uint64_t{high} << 32 | low) >> (shift & 31);
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  }
  return result;
}
