// Sixteen bytes of elements, the unit in which every kernel loads and stores.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <gpubench/gpu/words.hpp>

namespace gpubench::softmax {

inline constexpr float minus_infinity = -std::numeric_limits<float>::infinity();
inline constexpr int pack_bytes = 16;

using gpu::same_bits;

// An integer, above 0, that sorts as the float does. NaN ranks as -inf, and -0 as +0.
__device__ inline std::uint32_t to_ordered(float value) {
  const std::uint32_t bits = __float_as_uint(fmaxf(value, minus_infinity) + 0.0F);
  return (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
}

__device__ inline float from_ordered(std::uint32_t ordered) {
  return __uint_as_float((ordered >> 31) != 0 ? ordered & 0x7fffffffU : ~ordered);
}

template <class T>
struct alignas(pack_bytes) Pack {
  static constexpr int size = pack_bytes / sizeof(T);
  using Pair = std::conditional_t<std::is_same_v<T, f16>, __half2,
#if defined(GPUBENCH_HIP)
                                  __hip_bfloat162>;
#else
                                  __nv_bfloat162>;
#endif

  std::uint32_t words[4];

  // All -inf, which changes neither a maximum nor a sum of exponentials.
  __device__ static Pack padding() {
    constexpr std::uint32_t word = std::is_same_v<T, float> ? 0xff800000U
                                   : std::is_same_v<T, f16> ? 0xfc00fc00U
                                                            : 0xff80ff80U;
    return {{word, word, word, word}};
  }

  __device__ float operator[](int i) const { return gpu::element_of<T>(words, i); }

  // Applies `function` in float and rounds once.
  template <class Function>
  __device__ Pack map(Function function) const {
    Pack result;
#pragma unroll
    for (int w = 0; w < 4; ++w) {
      result.words[w] = gpu::word_of<T>(w, [&](int i) { return function((*this)[i]); });
    }
    return result;
  }

  // Ignores NaN unless there is nothing else.
  __device__ float max() const {
#if defined(GPUBENCH_CUDA)
    if constexpr (sizeof(T) == 2) {
      const Pair low = __hmax2(same_bits<Pair>(words[0]), same_bits<Pair>(words[1]));
      const Pair high = __hmax2(same_bits<Pair>(words[2]), same_bits<Pair>(words[3]));
      const Pair both = __hmax2(low, high);
      return static_cast<float>(__hmax(both.x, both.y));
    }
#endif
    float result = (*this)[0];
#pragma unroll
    for (int i = 1; i < size; ++i) {
      result = fmaxf(result, (*this)[i]);
    }
    return result;
  }
};

template <class T>
__device__ Pack<T> load_global(const Pack<T>* from) {
  return same_bits<Pack<T>>(__ldg(reinterpret_cast<const uint4*>(from)));
}

template <class T>
__device__ void store_global(Pack<T>* to, const Pack<T>& pack) {
#if defined(__CUDA_ARCH__)
  // Spelled out, so that the compiler cannot fold it into a neighbouring store by elements.
  asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)),
               "r"(pack.words[0]), "r"(pack.words[1]), "r"(pack.words[2]), "r"(pack.words[3])
               : "memory");
#else
  *to = pack;
#endif
}

}  // namespace gpubench::softmax
