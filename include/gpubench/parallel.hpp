// Plain loops that run where the data lives: for making inputs and evaluating references.
// Their functions must be GPUBENCH_HOST_DEVICE. They are simple, not fast enough to be timed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <gpubench/detail/host_threads.hpp>
#include <gpubench/memory.hpp>
#include <gpubench/types.hpp>

#if defined(GPUBENCH_COMPILES_KERNELS)
#include <gpubench/gpu/runtime.hpp>
#elif defined(GPUBENCH_CUDA) || defined(GPUBENCH_HIP)
#error "This header launches kernels: include it from a .cu file"
#endif

namespace gpubench {

// Converts between any two element types; the 16-bit ones go by way of float.
template <class To, class From>
GPUBENCH_HOST_DEVICE To convert(From value) {
  if constexpr (!std::is_same_v<To, From> &&
                (std::is_same_v<To, f16> || std::is_same_v<To, bf16> || std::is_same_v<From, f16> ||
                 std::is_same_v<From, bf16>)) {
    return static_cast<To>(static_cast<float>(value));
  } else {
    return static_cast<To>(value);
  }
}

// Two ways to combine the terms of fold() and fold_rows().
struct Sum {
  template <class T>
  GPUBENCH_HOST_DEVICE T operator()(T a, T b) const {
    return a + b;
  }
};

struct Largest {
  template <class T>
  GPUBENCH_HOST_DEVICE T operator()(T a, T b) const {
    return b > a ? b : a;
  }
};

namespace detail {

inline constexpr int loop_threads = 256;
inline constexpr std::int64_t loop_blocks = 1 << 16;

template <class T, class Generator>
struct Store {
  Buffer<T> out;
  Generator generator;

  GPUBENCH_HOST_DEVICE void operator()(std::int64_t i) const { out[i] = convert<T>(generator(i)); }
};

template <class T, class Term, class Combine>
struct RowFold {
  std::int64_t length;
  T identity;
  Term term;
  Combine combine;

  GPUBENCH_HOST_DEVICE T operator()(std::int64_t row, int first = 0, int stride = 1) const {
    T total = identity;
    for (std::int64_t column = first; column < length; column += stride) {
      total = combine(total, term(row, column));
    }
    return total;
  }
};

// A flat range as rows, the last of which may be short.
template <class T, class Term>
struct Chunked {
  std::int64_t count;
  std::int64_t length;
  T identity;
  Term term;

  GPUBENCH_HOST_DEVICE T operator()(std::int64_t row, std::int64_t column) const {
    const std::int64_t index = row * length + column;
    return index < count ? static_cast<T>(term(index)) : identity;
  }
};

#if defined(GPUBENCH_COMPILES_KERNELS)
template <class Action>
__global__ void for_each_kernel(std::int64_t count, Action action) {
  const std::int64_t stride = std::int64_t{gridDim.x} * loop_threads;
  for (auto i = std::int64_t{blockIdx.x} * loop_threads + threadIdx.x; i < count; i += stride) {
    action(i);
  }
}

template <class T, class Fold>
__global__ void fold_rows_kernel(Buffer<T> out, Fold fold) {
  __shared__ T totals[loop_threads];
  const auto thread = static_cast<int>(threadIdx.x);
  for (std::int64_t row = blockIdx.x; row < out.size(); row += gridDim.x) {
    totals[thread] = fold(row, thread, loop_threads);
    for (int half = loop_threads / 2; half > 0; half /= 2) {
      __syncthreads();
      if (thread < half) {
        totals[thread] = fold.combine(totals[thread], totals[thread + half]);
      }
    }
    if (thread == 0) {
      out[row] = totals[0];
    }
    __syncthreads();
  }
}
#endif

}  // namespace detail

// Calls action(i) for each i below `count`, in parallel; on a GPU, without waiting. `item_size` is
// about how many elements one call touches, by which the host chooses its number of threads.
template <class Action>
void for_each(Place place, std::int64_t count, Action action, std::int64_t item_size = 1) {
  if (place.on_host) {
    split_over_threads(count, item_size, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) {
        action(i);
      }
    });
    return;
  }
#if defined(GPUBENCH_COMPILES_KERNELS)
  const auto blocks = std::min(count / detail::loop_threads + 1, detail::loop_blocks);
  detail::for_each_kernel<<<blocks, detail::loop_threads, 0, place.stream>>>(count, action);
  gpu::check_launch("launching a loop");
#endif
}

// Sets out[i] to generator(i), converted to T.
template <class T, class Generator>
void fill(Place place, Buffer<T> out, Generator generator) {
  for_each(place, out.size(), detail::Store<T, Generator>{out, generator});
}

// out[row] = term(row, 0), ..., term(row, length - 1) combined, in no particular order.
template <class T, class Term, class Combine>
void fold_rows(Place place, Buffer<T> out, std::int64_t length, T identity, Term term,
               Combine combine) {
  using Fold = detail::RowFold<T, Term, Combine>;
  const Fold row_fold{length, identity, term, combine};
#if defined(GPUBENCH_COMPILES_KERNELS)
  constexpr std::int64_t longest_for_one_thread = 64;
  if (!place.on_host && length > longest_for_one_thread && out.size() > 0) {
    const auto blocks = std::min(out.size(), detail::loop_blocks);
    detail::fold_rows_kernel<<<blocks, detail::loop_threads, 0, place.stream>>>(out, row_fold);
    gpu::check_launch("launching a fold");
    return;
  }
#endif
  for_each(place, out.size(), detail::Store<T, Fold>{out, row_fold}, length);
}

// Returns term(0), ..., term(count - 1) combined, in no particular order. It waits for the GPU.
template <class T, class Term, class Combine>
T fold(Place place, std::int64_t count, T identity, Term term, Combine combine) {
  const std::int64_t rows = std::clamp<std::int64_t>(count / 512, 1, 8192);
  const std::int64_t length = (count + rows - 1) / rows;
  const Temporary<T> partials(place, rows);
  fold_rows(place, partials.buffer(), length, identity,
            detail::Chunked<T, Term>{count, length, identity, term}, combine);
  std::vector<T> on_host(rows);
  copy_and_wait(place, on_host.data(), partials.buffer().data(), partials.buffer().bytes());
  T total = identity;
  for (const T& partial : on_host) {
    total = combine(total, partial);
  }
  return total;
}

}  // namespace gpubench
