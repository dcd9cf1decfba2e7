// float, f16 and bf16 elements held in 32-bit words: an array of 16-bit elements would take a
// register for each.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <gpubench/gpu/runtime.hpp>
#include <gpubench/types.hpp>

namespace gpubench::gpu {

// As std::bit_cast, in device code.
template <class To, class From>
__device__ To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

// Element i of words that hold elements of type T.
template <class T>
__device__ float element_of(const std::uint32_t* words, int i) {
  if constexpr (std::is_same_v<T, float>) {
    return __uint_as_float(words[i]);
  } else if constexpr (std::is_same_v<T, f16>) {
    const auto pair = same_bits<__half2>(words[i / 2]);
    return i % 2 == 0 ? __low2float(pair) : __high2float(pair);
  } else {
    return __uint_as_float(i % 2 == 0 ? words[i / 2] << 16 : words[i / 2] & 0xffff0000U);
  }
}

// The word of this number, where value(i) gives element i. Rounds to nearest.
template <class T, class ValueAt>
__device__ std::uint32_t word_of(int number, ValueAt value) {
  if constexpr (std::is_same_v<T, float>) {
    return __float_as_uint(value(number));
  } else {
    const float2 wide = make_float2(value(2 * number), value(2 * number + 1));
    if constexpr (std::is_same_v<T, f16>) {
      return same_bits<std::uint32_t>(__float22half2_rn(wide));
    } else {
      return same_bits<std::uint32_t>(__float22bfloat162_rn(wide));
    }
  }
}

// Has L2 fetch the line, without waiting for it.
__device__ inline void prefetch([[maybe_unused]] const void* line) {
#if defined(GPUBENCH_CUDA)
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(line)));
#endif
}

}  // namespace gpubench::gpu
