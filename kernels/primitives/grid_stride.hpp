// The loop of the kernels that only read: one grid-stride pass over the input. In each iteration a
// block takes one chunk, of loads_in_flight packs for each thread.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/primitives/pack_ops.hpp"
#include "kernels/primitives/plans.hpp"

namespace gpubench::primitives {

// An array as whole aligned packs, with a head and a tail of less than a pack each.
template <class T>
struct PackedRange {
  int head;
  int tail;
  std::int64_t packs;

  PackedRange(const T* items, std::int64_t n)
      : head(static_cast<int>(std::min<std::int64_t>(items_to_boundary(items, pack_bytes), n))),
        tail(static_cast<int>((n - head) % Pack<T>::size)),
        packs((n - head) / Pack<T>::size) {}

  __device__ std::int64_t first_item_of(std::int64_t pack) const {
    return head + pack * Pack<T>::size;
  }
};

// Calls visit(first, count, load(first, count)) for this thread's aligned packs, and in one thread
// for the head and the tail, in ascending order. After each chunk, the whole block calls
// should_stop(the first item of its next chunk).
template <class T, class Load, class Visit, class ShouldStop>
__device__ void for_each_pack_strided(const PackedRange<T>& range, Load load, Visit visit,
                                      ShouldStop should_stop) {
  constexpr int size = Pack<T>::size;
  constexpr std::int64_t step_items = std::int64_t{gpu::warp_size} * size;
  const auto visit_edge = [&](std::int64_t first, unsigned count) {
    if (blockIdx.x == 0 && thread_index() == 0 && count > 0) {
      // The remainder shows the compiler that this is no whole pack.
      visit(first, count % size, load(first, count % size));
    }
  };
  const int offset_in_chunk =
      (warp_index() * loads_in_flight * gpu::warp_size + gpu::own_lane()) * size;
  const int chunk_items = block_size() * loads_in_flight * size;
  const std::int64_t stride = std::int64_t{chunk_items} * gridDim.x;
  const std::int64_t end = range.first_item_of(range.packs);

  visit_edge(0, range.head);
#pragma unroll 1
  for (auto chunk = range.head + std::int64_t{chunk_items} * blockIdx.x; chunk < end;
       chunk += stride) {
    if (const auto first = chunk + offset_in_chunk;
        first + (loads_in_flight - 1) * step_items < end) {
      decltype(load(0, 0)) loaded[loads_in_flight];
#pragma unroll
      for (int step = 0; step < loads_in_flight; ++step) {
        loaded[step] = load(first + step * step_items, size);
      }
#pragma unroll
      for (int step = 0; step < loads_in_flight; ++step) {
        visit(first + step * step_items, size, loaded[step]);
      }
    } else {
#pragma unroll 1
      for (std::int64_t item = first; item < end; item += step_items) {
        visit(item, size, load(item, size));
      }
    }
    if (should_stop(chunk + stride)) {
      break;
    }
  }
  visit_edge(end, range.tail);
}

template <class T, class Load, class Visit>
__device__ void for_each_pack_strided(const PackedRange<T>& range, Load load, Visit visit) {
  for_each_pack_strided(range, load, visit, [](std::int64_t) { return false; });
}

}  // namespace gpubench::primitives
