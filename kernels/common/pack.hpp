// Vectorised loads and stores. A pack is 16 bytes of consecutive items, which one instruction
// moves.
#pragma once

#include <cstdint>
#include <type_traits>

#include <gpubench/gpu/words.hpp>

namespace gpubench::kernels {

inline constexpr int pack_bytes = 16;
inline constexpr int pack_words = pack_bytes / 4;

// The type in which an item is computed on: 8- and 16-bit ones are widened to 32 bits.
template <class T>
using Widened = std::conditional_t<sizeof(T) >= 4, T,
                                   std::conditional_t<std::is_integral_v<T>, std::int32_t, float>>;

// N items of an integer type, float, f16 or bf16, as they lie in memory. They are held in 32-bit
// words, since an array of narrow items would take a register for each.
//
// Code that converts between types of different widths may choose an N that gives 8 or 32 bytes.
template <class T, int N = pack_bytes / sizeof(T)>
struct alignas(N * sizeof(T) < pack_bytes ? N * sizeof(T) : pack_bytes) Pack {
  static constexpr int size = N;
  static constexpr int word_count = N * sizeof(T) / 4;

  std::uint32_t words[word_count];

  // Calls item_at(i) once for each item: in ascending order, except for f16 and bf16. Those are
  // rounded to nearest, and narrow integers keep their low bits.
  template <class ItemAt>
  __device__ static Pack generate(ItemAt item_at) {
    Pack pack;
    if constexpr (std::is_integral_v<T>) {
      Widened<T> items[size];
#pragma unroll
      for (int i = 0; i < size; ++i) {
        items[i] = item_at(i);
      }
#pragma unroll
      for (int word = 0; word < word_count; ++word) {
        pack.words[word] = integer_word(items + word * size / word_count, word);
      }
    } else {
#pragma unroll
      for (int word = 0; word < word_count; ++word) {
        pack.words[word] = gpu::word_of<T>(word, [&](int i) { return item_at(i); });
      }
    }
    return pack;
  }

  __device__ static Pack filled(Widened<T> item) {
    return generate([&](int) { return item; });
  }

  // `i` must be known at compile time, or the pack leaves the registers.
  __device__ Widened<T> operator[](int i) const {
    const int word = i * word_count / size;
    if constexpr (!std::is_integral_v<T>) {
      return gpu::element_of<T>(words, i);
    } else if constexpr (sizeof(T) < 4) {
      return static_cast<T>(words[word] >> (i * sizeof(T) * 8 % 32));
    } else if constexpr (sizeof(T) == 4) {
      return static_cast<T>(words[word]);
    } else {
      return static_cast<T>(std::uint64_t{words[word + 1]} << 32 | words[word]);
    }
  }

  // From and to any memory. The address must be aligned as a Pack is.
  __device__ static Pack load(const T* from) {
    const Vectors vectors = *reinterpret_cast<const Vectors*>(from);
    return gpu::same_bits<Pack>(vectors);
  }
  __device__ void store(T* to) const {
    *reinterpret_cast<Vectors*>(to) = gpu::same_bits<Vectors>(*this);
  }

 private:
  struct Vectors {
    std::conditional_t<word_count == 2, uint2, uint4> each[word_count == 8 ? 2 : 1];
  };

  // Word number `word` of the pack, which starts with, or is half of, *first.
  __device__ static std::uint32_t integer_word(const Widened<T>* first, int word) {
    if constexpr (sizeof(T) == 1) {
      return __byte_perm(__byte_perm(first[0], first[1], 0x40),
                         __byte_perm(first[2], first[3], 0x40), 0x5410);
    } else if constexpr (sizeof(T) == 2) {
      return __byte_perm(first[0], first[1], 0x5410);
    } else if constexpr (sizeof(T) == 4) {
      return static_cast<std::uint32_t>(*first);
    } else {
      return static_cast<std::uint32_t>(*first >> (word % 2 * 32));
    }
  }
};

// N floats to compute on, zero at first: sums of packs, or a stencil's cells. With an Alignment of
// pack_bytes they can also be loaded and stored whole, like a pack.
template <int N, int Alignment = alignof(float)>
struct alignas(Alignment) Floats {
  float values[N] = {};

  __device__ static Floats load(const float* from) {
    return *reinterpret_cast<const Floats*>(from);
  }

  __device__ float operator[](int i) const { return values[i]; }

  // Adds scale * items, where `items` is a Pack or Floats.
  template <class Items>
  __device__ void add(const Items& items, float scale) {
#pragma unroll
    for (int i = 0; i < N; ++i) {
      values[i] = fmaf(items[i], scale, values[i]);
    }
  }

  __device__ float sum_of_squares() const {
    float sum = 0;
#pragma unroll
    for (const float value : values) {
      sum = fmaf(value, value, sum);
    }
    return sum;
  }
};

template <int N, class Items>
__device__ Floats<N> floats_of(const Items& items) {
  Floats<N> floats;
#pragma unroll
  for (int i = 0; i < N; ++i) {
    floats.values[i] = items[i];
  }
  return floats;
}

// From global memory that the kernel does not write, through the read-only cache.
template <class T>
__device__ Pack<T> load_read_only(const Pack<T>* from) {
  return gpu::same_bits<Pack<T>>(__ldg(reinterpret_cast<const uint4*>(from)));
}

// To global memory, always as one instruction. The compiler may split Pack::store() into narrower
// ones when all items are equal, or when a branch nearby stores them one by one.
template <class T>
__device__ void store_global(Pack<T>* to, const Pack<T>& pack) {
#if defined(__CUDA_ARCH__)
  asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)),
               "r"(pack.words[0]), "r"(pack.words[1]), "r"(pack.words[2]), "r"(pack.words[3]));
#else
  *to = pack;
#endif
}

// How many items lie between `items` and the next address that is a multiple of `bytes`.
template <class T>
GPUBENCH_HOST_DEVICE int items_to_boundary(const T* items, int bytes) {
  return static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(items)) % bytes / sizeof(T));
}

template <class T>
GPUBENCH_HOST_DEVICE bool is_pack_aligned(const T* items) {
  return items_to_boundary(items, pack_bytes) == 0;
}

}  // namespace gpubench::kernels
