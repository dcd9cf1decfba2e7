// Unsigned integers that sort as the values they are made from, as in a radix sort.
#pragma once

#include <cstdint>

#include <gpubench/gpu/runtime.hpp>

namespace gpubench::kernels {

__device__ inline std::uint64_t to_radix_key(std::int64_t value) {
  return static_cast<std::uint64_t>(value) ^ (std::uint64_t{1} << 63);
}

// Adding 0 gives -0 the key of +0. The key of every value but NaN is above 0.
__device__ inline std::uint32_t to_radix_key(float value) {
  const std::uint32_t bits = __float_as_uint(value + 0.0F);
  return (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
}

__device__ inline float float_from_radix_key(std::uint32_t key) {
  return __uint_as_float((key >> 31) != 0 ? key & 0x7fffffffU : ~key);
}

}  // namespace gpubench::kernels
