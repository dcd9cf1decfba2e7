// The N consecutive columns of a row that one thread works on: in float, and in memory.
#pragma once

#include "kernels/common/loads_in_flight.hpp"
#include "kernels/common/pack.hpp"
#include "kernels/tbe/arithmetic.hpp"

namespace gpubench::tbe {

using kernels::Floats;
using kernels::floats_of;
using kernels::load_then_use;
using kernels::Pack;

// `element` is the first column's index in the weights, which picks the bits for stochastic
// rounding.
template <class T, int N>
__device__ void store_rounded(T* to, Floats<N> floats, Rounding rounding = {},
                              std::int64_t element = 0) {
  if (rounding.is_stochastic) {
#pragma unroll
    for (int i = 0; i < N; ++i) {
      floats.values[i] = rounded<T>(floats[i], rounding, (element & ~std::int64_t{N - 1}) | i);
    }
  }
  Pack<T, N>::generate([&](int i) { return floats[i]; }).store(to);
}

// The output or the gradient. Their rows are not padded, so with some dims a thread's columns are
// unaligned, or fewer than N. `columns_left` counts from the thread's first to the row's end.
template <int N>
struct Dense {
  Elements elements;
  bool is_aligned;

  Dense(Elements array, const Tables& tables)
      : elements(array),
        is_aligned(tables.common_factor % N == 0 &&
                   reinterpret_cast<std::uintptr_t>(array.data) % 16 == 0) {}

  __device__ Floats<N> load(std::int64_t element, int columns_left) const {
    return with_type(elements, [&]<class T>(T* data) {
      if (is_aligned) {
        return floats_of<N>(Pack<T, N>::load(data + element));
      }
      Floats<N> floats;
#pragma unroll
      for (int i = 0; i < N; ++i) {
        // A branch for each column makes clang spill for gfx942, and an index for each makes nvcc.
        if constexpr (built_backend == Backend::cuda) {
          floats.values[i] = i < columns_left ? static_cast<float>(data[element + i]) : 0.0F;
        } else {
          const auto value = static_cast<float>(data[element + min(i, columns_left - 1)]);
          floats.values[i] = i < columns_left ? value : 0.0F;
        }
      }
      return floats;
    });
  }

  __device__ void store(std::int64_t element, int columns_left, const Floats<N>& floats) const {
    with_type(elements, [&]<class T>(T* data) {
      if (is_aligned) {
        store_rounded(data + element, floats);
        return;
      }
#pragma unroll
      for (int i = 0; i < N; ++i) {
        if (i < columns_left) {
          data[element + i] = static_cast<T>(floats[i]);
        }
      }
    });
  }
};

// load_then_use() for each i from `begin` to `end`, Depth at a time.
template <int Depth, class Load, class Use>
__device__ void load_then_use_range(int begin, int end, Load load, Use use) {
  using Columns = decltype(load(0));
#pragma unroll 1
  for (; begin + Depth <= end; begin += Depth) {
    load_then_use<Depth>([&](int i) { return load(begin + i); },
                         [&](int i, const Columns& columns) { use(begin + i, columns); });
  }
  if (begin < end) {
    load_then_use<Depth - 1>([&](int i) { return begin + i < end ? load(begin + i) : Columns{}; },
                             [&](int i, const Columns& columns) {
                               if (begin + i < end) {
                                 use(begin + i, columns);
                               }
                             });
  }
}

}  // namespace gpubench::tbe
