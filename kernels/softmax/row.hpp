// How a row at any address is read and written: as aligned packs in the middle, and as single
// elements, its edges, before and after them.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/common/pack.hpp"
#include "kernels/common/thread.hpp"
#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax {

using kernels::Pack;
using kernels::pack_bytes;

inline constexpr float minus_infinity = -std::numeric_limits<float>::infinity();
inline constexpr int line_packs = kernels::cache_line_bytes / pack_bytes;

// Rows this long are walked from the start of their first cache line, so that no access by a warp
// straddles lines. In shorter rows the idle lanes would cost more than that saves.
inline constexpr int min_packs_to_align_to_lines = 512;

// All -inf, which changes neither a maximum nor a sum of exponentials.
template <class T>
__device__ Pack<T> padding() {
  constexpr std::uint32_t word = std::is_same_v<T, float> ? 0xff800000U
                                 : std::is_same_v<T, f16> ? 0xfc00fc00U
                                                          : 0xff80ff80U;
  return {{word, word, word, word}};
}

// Ignores NaN unless there is nothing else.
template <class T>
__device__ float max_in(const Pack<T>& pack) {
#if defined(GPUBENCH_CUDA)
  if constexpr (sizeof(T) == 2) {
    using Pair = std::conditional_t<std::is_same_v<T, f16>, __half2, __nv_bfloat162>;
    const auto pair = [&](int word) { return gpu::same_bits<Pair>(pack.words[word]); };
    const Pair low = __hmax2(pair(0), pair(1));
    const Pair high = __hmax2(pair(2), pair(3));
    const Pair both = __hmax2(low, high);
    return static_cast<float>(__hmax(both.x, both.y));
  }
#endif
  float result = pack[0];
#pragma unroll
  for (int i = 1; i < Pack<T>::size; ++i) {
    result = fmaxf(result, pack[i]);
  }
  return result;
}

// What one thread holds at a time: packs `first`, `first + stride`, ... of a row.
template <class T, int Packs>
struct Tile {
  Pack<T> packs[Packs];

  __device__ float max() const {
    float result = minus_infinity;
#pragma unroll
    for (const Pack<T>& pack : packs) {
      result = fmaxf(result, max_in(pack));
    }
    return result;
  }

  template <class Function>
  __device__ float sum(Function function) const {
    float sums[2] = {};
#pragma unroll
    for (const Pack<T>& pack : packs) {
#pragma unroll
      for (int i = 0; i < Pack<T>::size; ++i) {
        sums[i % 2] += function(pack[i]);
      }
    }
    return sums[0] + sums[1];
  }
};

// Pack numbers from `begin` up to `end`. Only a row's first span can begin below 0.
struct Span {
  int begin;
  int end;

  __device__ bool holds(int pack) const {
    return static_cast<unsigned>(pack) < static_cast<unsigned>(end);
  }
};

template <class T>
class Row {
 public:
  static constexpr int pack_size = Pack<T>::size;

  // A row past the last is empty, so that its threads can still take part in shuffles.
  __device__ Row(const T* x, Shape shape, std::int64_t index)
      : offset_(index < shape.rows ? index * shape.length : 0), x_(x + offset_) {
    const int length = index < shape.rows ? static_cast<int>(shape.length) : 0;
    const auto bytes_to_boundary = (0 - reinterpret_cast<std::uintptr_t>(x_)) % pack_bytes;
    head_ = min(length, static_cast<int>(bytes_to_boundary / sizeof(T)));
    packs_ = static_cast<int>(static_cast<unsigned>(length - head_) / pack_size);
    edges_ = length - packs_ * pack_size;
  }

  __device__ const Pack<T>* body() const { return reinterpret_cast<const Pack<T>*>(x_ + head_); }
  __device__ int position(int pack) const { return head_ + pack * pack_size; }
  __device__ float at(int position) const { return static_cast<float>(x_[position]); }

  __device__ Span packs() const { return {0, packs_}; }

  // As packs(), but a long row begins at its first cache line.
  __device__ Span whole() const {
    const auto into_line = reinterpret_cast<std::uintptr_t>(body()) / pack_bytes % line_packs;
    return {packs_ >= min_packs_to_align_to_lines ? -static_cast<int>(into_line) : 0, packs_};
  }

  // Slices past the end of the row are empty.
  __device__ Span slice(int index, int slice_packs) const {
    const int begin = whole().begin + index * slice_packs;
    return {begin, min(begin + slice_packs, packs_)};
  }

  template <int Packs>
  __device__ Tile<T, Packs> load(Span span, int first, int stride) const {
    Tile<T, Packs> tile;
#pragma unroll
    for (int p = 0; p < Packs; ++p) {
      const int pack = first + p * stride;
      tile.packs[p] = span.holds(pack) ? kernels::load_read_only(body() + pack) : padding<T>();
    }
    return tile;
  }

  // To the same row of y, as a whole if y is aligned as x is.
  __device__ void store_pack(T* y, int pack, const Pack<T>& value) const {
    T* const out = y + offset_ + head_;
    Pack<T>* const to = reinterpret_cast<Pack<T>*>(out) + pack;
    if (reinterpret_cast<std::uintptr_t>(out) % pack_bytes == 0) {
      kernels::store_global(to, value);
    } else {
      store_elements(reinterpret_cast<Bits*>(to), value);
    }
  }

  // Writes function(tile) to the same row of y.
  template <int Packs, class Function>
  __device__ void store(T* y, const Tile<T, Packs>& tile, Span span, int first, int stride,
                        Function function) const {
#pragma unroll
    for (int p = 0; p < Packs; ++p) {
      const int pack = first + p * stride;
      if (span.holds(pack)) {
        store_pack(y, pack, Pack<T>::generate([&](int i) { return function(tile.packs[p][i]); }));
      }
    }
  }

  // The elements before and after the packs, fewer than 2 * pack_size, are numbered as one list.
  __device__ bool has_edge(int edge) const { return edge < edges_; }
  __device__ int edge_position(int edge) const {
    return edge < head_ ? edge : edge + packs_ * pack_size;
  }
  __device__ float load_edge(int edge) const {
    return has_edge(edge) ? at(edge_position(edge)) : minus_infinity;
  }
  __device__ void store_edge(T* y, int edge, float value) const {
    if (has_edge(edge)) {
      y[offset_ + edge_position(edge)] = static_cast<T>(value);
    }
  }

  // Which edge a thread owns. The first threads of slice 0 have one each; has_edge() is false for
  // all others.
  __device__ static int edge_of(int slice, int thread) {
    return slice == 0 ? thread : 2 * pack_size;
  }

 private:
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>;

  __device__ static void store_elements(Bits* to, const Pack<T>& pack) {
    constexpr int per_word = pack_size / 4;
#pragma unroll
    for (int i = 0; i < pack_size; ++i) {
      to[i] = static_cast<Bits>(pack.words[i / per_word] >> (i % per_word * 16));
    }
  }

  std::int64_t offset_;
  const T* x_;
  int head_;
  int packs_;
  int edges_;
};

// Upper bounds over all rows of x, which differ in their alignment.
struct RowExtent {
  int packs;  // the length of Row::whole()
  int edges;
};

template <class T>
RowExtent row_extent(const T* x, Shape shape) {
  constexpr int pack_size = Pack<T>::size;
  const auto length = static_cast<int>(shape.length);
  const int packs = length / pack_size;

  // Every row starts at a multiple of `step` elements, which bounds both its head and its tail.
  const std::uintptr_t offsets = reinterpret_cast<std::uintptr_t>(x) / sizeof(T) | length;
  const int step = 1 << std::countr_zero(offsets | (std::uintptr_t{line_packs} * pack_size));
  const int rest = length % pack_size;
  const bool splits_a_pack = packs > 0 && rest + pack_size <= 2 * (pack_size - step);
  const bool starts_early = packs >= min_packs_to_align_to_lines && step < line_packs * pack_size;
  return {.packs = starts_early ? packs + line_packs - 1 : packs,
          .edges = splits_a_pack ? rest + pack_size : rest};
}

}  // namespace gpubench::softmax
