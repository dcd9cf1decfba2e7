// What the primitives do with one pack: load part of it, reduce it, and compare it with another.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/common/operators.hpp"
#include "kernels/common/pack.hpp"
#include "kernels/common/thread.hpp"

// Calls the macro INSTANTIATE once for each item type.
#define GPUBENCH_PRIMITIVES_FOR_EACH_TYPE(INSTANTIATE) \
  INSTANTIATE(std::int8_t)                             \
  INSTANTIATE(std::int16_t) INSTANTIATE(std::int32_t) INSTANTIATE(std::int64_t) INSTANTIATE(float)

// The same for the types of 4 and 8 bytes.
#define GPUBENCH_PRIMITIVES_FOR_EACH_WIDE_TYPE(INSTANTIATE) \
  INSTANTIATE(std::int32_t) INSTANTIATE(std::int64_t) INSTANTIATE(float)

namespace gpubench::primitives {

// The primitives are little more than compositions of what kernels/common has.
using namespace kernels;

// The unsigned type in which a wide item is moved.
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

// Item by item, from any address. Items from `count` on are `padding`.
template <class T>
__device__ Pack<T> gather_pack(const T* from, int count, T padding = {}) {
  return Pack<T>::generate([&](int i) -> Widened<T> { return i < count ? from[i] : padding; });
}

// The same with one instruction if the pack is whole, and then `from` must be aligned.
template <class T>
__device__ Pack<T> load_pack(const T* from, int count = Pack<T>::size, T padding = {}) {
  if (count < Pack<T>::size) {
    return gather_pack(from, count, padding);
  }
  return load_read_only(reinterpret_cast<const Pack<T>*>(from));
}

// Says that a pointer which was chosen at run time is to global memory. The compiler may then move
// accesses to shared memory past its own.
template <class T>
__device__ T* in_global_memory(T* pointer) {
#if defined(__CUDA_ARCH__)
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

// `to` is in global memory, and aligned.
template <class T>
__device__ void store_pack(T* to, const Pack<T>& pack) {
  store_global(reinterpret_cast<Pack<T>*>(to), pack);
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
// These GPUs compare both 16-bit halves of a word at once. A byte is moved to the top of a half.
template <class T, class Choose>
__device__ int reduce_by_halves(const Pack<T>& pack, Choose choose) {
  const auto of_word = [&](unsigned word) {
    return sizeof(T) == 1 ? choose(word, word << 8) : word;
  };
  const unsigned halves = choose(choose(of_word(pack.words[0]), of_word(pack.words[1])),
                                 choose(of_word(pack.words[2]), of_word(pack.words[3])));
  return static_cast<int>(choose(halves, halves << 16)) >> (32 - 8 * sizeof(T));
}
#endif

// Combines the items of a pack. A narrow sum is right in its low bits.
template <template <class> class Op, class T>
__device__ Widened<T> reduce_pack(const Pack<T>& pack) {
  using Operation = Op<Widened<T>>;
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(T) == 1 && std::is_same_v<Operation, Sum<int>>) {
    unsigned sum = 0;
#pragma unroll
    for (const unsigned word : pack.words) {
      sum = __dp4a(word, 0x01010101U, sum);
    }
    return static_cast<int>(sum);
  }
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if constexpr (sizeof(T) < 4 && std::is_same_v<Operation, Min<int>>) {
    return reduce_by_halves(pack, [](unsigned a, unsigned b) { return __vmins2(a, b); });
  } else if constexpr (sizeof(T) < 4 && std::is_same_v<Operation, Max<int>>) {
    return reduce_by_halves(pack, [](unsigned a, unsigned b) { return __vmaxs2(a, b); });
  }
#endif
  Widened<T> result = pack[0];
#pragma unroll
  for (int i = 1; i < Pack<T>::size; ++i) {
    result = Operation::combine(result, pack[i]);
  }
  return result;
}

namespace detail {

template <class T>
inline constexpr std::uint32_t sign_bits = sizeof(T) == 1 ? 0x80808080U : 0x80008000U;

// answers(word) has each item's answer in that item's sign bit.
template <class T, class Answers>
__device__ unsigned by_words(Answers answers) {
  constexpr std::uint32_t signs_to_top = sizeof(T) == 1 ? 0x00204081U : 0x00008001U;
  unsigned bits = 0;
#pragma unroll
  for (int word = pack_words - 1; word >= 0; --word) {
    bits = __funnelshift_l((answers(word) & sign_bits<T>)*signs_to_top, bits, 4 / sizeof(T));
  }
  return bits;
}

template <class T, class Answer>
__device__ unsigned by_items(Answer answer) {
  unsigned bits = 0;
#pragma unroll
  for (int i = 0; i < Pack<T>::size; ++i) {
    bits |= answer(i) ? 1U << i : 0;
  }
  return bits;
}

}  // namespace detail

// Comparisons, item by item: bit i of the result is for item i. Narrow items are compared a word at
// a time, which takes a third of the instructions.
template <class T>
__device__ unsigned where_different(const Pack<T>& a, const Pack<T>& b) {
  if constexpr (sizeof(T) < 4) {
    return detail::by_words<T>([&](int word) {
      constexpr std::uint32_t low_bits = ~detail::sign_bits<T>;
      const std::uint32_t changed = a.words[word] ^ b.words[word];
      return ((changed & low_bits) + low_bits) | changed;
    });
  } else {
    return detail::by_items<T>([&](int i) { return a[i] != b[i]; });
  }
}

template <class T>
__device__ unsigned where_equal(const Pack<T>& a, const Pack<T>& b) {
  return where_different(a, b) ^ ((1U << Pack<T>::size) - 1);
}

template <class T>
__device__ unsigned where_less(const Pack<T>& a, const Pack<T>& b) {
  if constexpr (sizeof(T) < 4) {
    return detail::by_words<T>([&](int word) {
      constexpr std::uint32_t signs = detail::sign_bits<T>;
      const std::uint32_t x = a.words[word];
      const std::uint32_t y = b.words[word];
      const std::uint32_t low_bits_borrow = ~((x | signs) - (y & ~signs));
      return (x & ~y) | (~(x ^ y) & low_bits_borrow);
    });
  } else {
    return detail::by_items<T>([&](int i) { return a[i] < b[i]; });
  }
}

// The first item for which a comparison was true. There must be one.
__device__ inline int first_item(unsigned bits) {
  return static_cast<int>(__ffs(static_cast<int>(bits))) - 1;
}

}  // namespace gpubench::primitives
