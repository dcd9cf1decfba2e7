// The N neighbouring columns of a row that one thread works on.
#pragma once

#include <gpubench/gpu/words.hpp>

#include "kernels/tbe/arithmetic.hpp"

namespace gpubench::tbe {

template <int N>
struct Floats {
  float values[N] = {};

  __device__ float operator[](int i) const { return values[i]; }

  template <class Piece>
  __device__ void add(const Piece& piece, float scale) {
#pragma unroll
    for (int i = 0; i < N; ++i) {
      values[i] = fmaf(piece[i], scale, values[i]);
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

template <int N, class Piece>
__device__ Floats<N> floats_of(const Piece& piece) {
  Floats<N> floats;
#pragma unroll
  for (int i = 0; i < N; ++i) {
    floats.values[i] = piece[i];
  }
  return floats;
}

// As it lies in memory, aligned to its size or to 16 bytes.
template <class T, int N>
struct Packed {
  static constexpr int word_count = N * sizeof(T) / 4;
  using Vector = std::conditional_t<word_count == 2, uint2, uint4>;
  struct Vectors {
    Vector each[word_count == 8 ? 2 : 1];
  };

  std::uint32_t words[word_count];

  __device__ static Packed load(const T* from) {
    const Vectors vectors = *reinterpret_cast<const Vectors*>(from);
    return gpu::same_bits<Packed>(vectors);
  }

  __device__ float operator[](int i) const { return gpu::element_of<T>(words, i); }
};

// `element` is the piece's number in its table, which picks the bits for stochastic rounding.
template <class T, int N>
__device__ void store_packed(T* to, Floats<N> floats, Rounding rounding = {},
                             std::int64_t element = 0) {
  if (rounding.is_stochastic) {
#pragma unroll
    for (int i = 0; i < N; ++i) {
      floats.values[i] = rounded<T>(floats[i], rounding, (element & ~std::int64_t{N - 1}) | i);
    }
  }
  using Piece = Packed<T, N>;
  Piece piece;
#pragma unroll
  for (int word = 0; word < Piece::word_count; ++word) {
    piece.words[word] = gpu::word_of<T>(word, [&](int i) { return floats[i]; });
  }
  *reinterpret_cast<typename Piece::Vectors*>(to) = gpu::same_bits<typename Piece::Vectors>(piece);
}

// The output or the gradient. Their rows are not padded, so with some dims a piece is neither
// aligned nor whole; `wanted` is the count of columns from the piece's first to the row's end.
template <int N>
struct Dense {
  Elements elements;
  bool is_aligned;

  Dense(Elements held, const Tables& tables)
      : elements(held),
        is_aligned(tables.common_factor % N == 0 &&
                   reinterpret_cast<std::uintptr_t>(held.data) % 16 == 0) {}

  __device__ Floats<N> load(std::int64_t element, int wanted) const {
    return with_type(elements, [&]<class T>(T* data) {
      if (is_aligned) {
        return floats_of<N>(Packed<T, N>::load(data + element));
      }
      Floats<N> floats;
#pragma unroll
      for (int i = 0; i < N; ++i) {
        floats.values[i] = i < wanted ? static_cast<float>(data[element + i]) : 0.0F;
      }
      return floats;
    });
  }

  __device__ void store(std::int64_t element, int wanted, const Floats<N>& floats) const {
    with_type(elements, [&]<class T>(T* data) {
      if (is_aligned) {
        store_packed(data + element, floats);
        return;
      }
#pragma unroll
      for (int i = 0; i < N; ++i) {
        if (i < wanted) {
          data[element + i] = static_cast<T>(floats[i]);
        }
      }
    });
  }
};

// use(i, load(i)) for each i below Depth, with all the loads first.
template <int Depth, class Load, class Use>
__device__ void in_one_flight(Load load, Use use) {
  decltype(load(0)) pieces[Depth];
#pragma unroll
  for (int i = 0; i < Depth; ++i) {
    pieces[i] = load(i);
  }
#pragma unroll
  for (int i = 0; i < Depth; ++i) {
    use(i, pieces[i]);
  }
}

// The same for each i from `begin` to `end`, Depth at a time.
template <int Depth, class Load, class Use>
__device__ void in_flights(int begin, int end, Load load, Use use) {
  using Piece = decltype(load(0));
#pragma unroll 1
  for (; begin + Depth <= end; begin += Depth) {
    in_one_flight<Depth>([&](int i) { return load(begin + i); },
                         [&](int i, const Piece& piece) { use(begin + i, piece); });
  }
  if (begin < end) {
    in_one_flight<Depth - 1>([&](int i) { return begin + i < end ? load(begin + i) : Piece{}; },
                             [&](int i, const Piece& piece) {
                               if (begin + i < end) {
                                 use(begin + i, piece);
                               }
                             });
  }
}

}  // namespace gpubench::tbe
