// Moves consecutive items between global and shared memory, by a whole block of `Threads`. Whatever
// the addresses, all but the ends go as packs.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/primitives/async_copy.hpp"

namespace gpubench::primitives {

// The pack that begins `skipped_bytes` into pair[0]. Registers cannot be indexed at run time, so
// this shifts by 8 bytes, by 4, and by the rest.
template <class T>
__device__ Pack<T> load_unaligned(const Pack<T>* pair, unsigned skipped_bytes) {
  const Pack<T> both[] = {pair[0], pair[1]};
  std::uint32_t words[pack_words + 2];
#pragma unroll
  for (int word = 0; word < pack_words + 2; ++word) {
    const auto at = [&](int i) { return both[i / pack_words].words[i % pack_words]; };
    words[word] = (skipped_bytes & 8) != 0 ? at(word + 2) : at(word);
  }
  if constexpr (sizeof(T) < 8) {
#pragma unroll
    for (int word = 0; word < pack_words + 1; ++word) {
      words[word] = (skipped_bytes & 4) != 0 ? words[word + 1] : words[word];
    }
  }
  Pack<T> pack;
#pragma unroll
  for (int word = 0; word < pack_words; ++word) {
    pack.words[word] = sizeof(T) < 4
                           ? __funnelshift_r(words[word], words[word + 1], 8 * skipped_bytes)
                           : words[word];
  }
  return pack;
}

// Writes `count` items of `shared`, from item `start` on. A warp's packs fill whole lines.
template <int Threads, class T>
__device__ void store_items(T* to, const Pack<T>* shared, int start, int count) {
  const int head = std::min(items_to_boundary(to, cache_line_bytes), count);
  const int packs = (count - head) / Pack<T>::size;
  const Pack<T>* const from = shared + (start + head) / Pack<T>::size;
  const unsigned skipped_bytes = (start + head) * sizeof(T) % pack_bytes;
#if defined(GPUBENCH_HIP)
#pragma clang loop vectorize(disable)  // clang 19 crashes on a vector of pointers to shared memory
#endif
#pragma unroll 2
  for (int pack = thread_index(); pack < packs; pack += Threads) {
    store_pack(to + head + pack * Pack<T>::size,
               skipped_bytes == 0 ? from[pack] : load_unaligned(from + pack, skipped_bytes));
  }
  const int packed = packs * Pack<T>::size;
#pragma unroll 1
  for (int edge = thread_index(); edge < count - packed; edge += Threads) {
    const int item = edge < head ? edge : edge + packed;
    to[item] = reinterpret_cast<const T*>(shared)[start + item];
  }
}

// Starts to copy `count` items of 4 or 8 bytes into `shared`, and returns the item at which they
// begin there: the first from `first_free` on that is aligned as `from` is. Follow it with
// wait_for_tiles().
template <int Threads, class T>
__device__ int start_loading_items(Pack<T>* shared, int first_free, const T* from, int count) {
  constexpr int size = Pack<T>::size;
  const int to_boundary = items_to_boundary(from, pack_bytes);
  const int start = first_free + (-(first_free + to_boundary) & (size - 1));
  const int head = std::min(to_boundary, count);
  const int packs = (count - head) / size;
  T* const to = reinterpret_cast<T*>(shared) + start;
#pragma unroll 4
  for (int pack = thread_index(); pack < packs; pack += Threads) {
    copy_to_shared(reinterpret_cast<Pack<T>*>(to + head) + pack,
                   reinterpret_cast<const Pack<T>*>(from + head) + pack);
  }
  if (const int edge = thread_index(); edge < count - packs * size) {
    const int item = edge < head ? edge : edge + packs * size;
    copy_to_shared(to + item, from + item);
  }
  return start;
}

__device__ inline void wait_for_tiles() {
  wait_for_copies();
  __syncthreads();
}

}  // namespace gpubench::primitives
