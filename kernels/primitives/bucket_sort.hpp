// One block sorts a bucket of evenly spread keys in shared memory, in a time that does not depend
// on their width. It moves each key to one of about as many bins as there are keys, and then orders
// the few keys of each bin by comparing.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/common/scan.hpp"
#include "kernels/primitives/shared_items.hpp"
#include "kernels/primitives/transposition_sort.hpp"

namespace gpubench::primitives {

inline constexpr int bucket_threads = 256;
inline constexpr int bucket_rows = 18;

// For random keys, the capacity is 8 standard deviations above the mean size.
inline constexpr int mean_bucket_size = 4096;
inline constexpr int bucket_capacity = bucket_rows * bucket_threads;

// Calls action(row, item) for this thread's items. Unrolled, so that what it indexes with the row
// stays in registers.
template <class Action>
__device__ void for_each_bucket_item(int count, Action action) {
#pragma unroll
  for (int row = 0; row < bucket_rows; ++row) {
    if (row * bucket_threads < count - thread_index()) {
      action(row, row * bucket_threads + thread_index());
    }
  }
}

// It is the block's dynamic shared memory. With a Value other than void the sort is stable.
//
// `order` has two functions of a key: compared() gives what to compare, and fraction() gives 32
// bits that ascend with that and are evenly spread over the bucket.
template <class Key, class Value>
class BucketSort {
 public:
  // By the whole block. Returns how many keys the fullest bin has. If that is more than
  // `max_in_bin`, it has moved none.
  template <class Order>
  __device__ unsigned move_to_bins(const Key (&keys)[bucket_rows], int count, const Order& order,
                                   unsigned max_in_bin) {
    Pack<unsigned>* const own_bins = &bins_[1 + thread_index() * bin_packs];
#pragma unroll
    for (int pack = 0; pack < bin_packs; ++pack) {
      own_bins[pack] = {};
    }
    if (thread_index() == 0) {
      bins_[0] = {};
      fullest_ = 0;
    }
    __syncthreads();
    for_each_bucket_item(count, [&](int row, int) { atomicAdd(bin_of(keys[row], order), 1U); });
    __syncthreads();
    const unsigned fullest_of_warp = gpu::warp_max(turn_counts_into_starts(own_bins));
    if (gpu::own_lane() == 0) {
      atomicMax(&fullest_, fullest_of_warp);
    }
    __syncthreads();
    const unsigned fullest = fullest_;
    if (fullest > max_in_bin) {
      return fullest;
    }
    for_each_bucket_item(count, [&](int row, int item) {
      const unsigned position = atomicAdd(bin_of(keys[row], order), 1U);
      items<Key>()[position] = keys[row];
      if constexpr (has_values) {
        origins_[position] = static_cast<std::uint16_t>(item);
      }
    });
    if constexpr (!has_values) {
#pragma unroll 1
      for (int spare = count + thread_index(); spare < bucket_capacity; spare += bucket_threads) {
        items<Key>()[spare] = ~Key{0};
      }
    }
    __syncthreads();
    return fullest;
  }

  // After that, for keys alone: writes stored_as(key) for each, in order.
  template <class StoredAs>
  __device__ void write_keys(int count, unsigned fullest, StoredAs stored_as, Key* to) {
    using Transposition = TranspositionSort<Key, bucket_rows, bucket_threads>;
    using Edges = typename Transposition::Edges;
    static_assert(sizeof(Edges) <= sizeof bins_);
    Transposition sort(items<Key>());
    sort.sort(fullest, *reinterpret_cast<Edges*>(bins_));  // the bins are done with
    sort.store(items<Key>(), stored_as);
    __syncthreads();
    store_items<bucket_threads>(to, reinterpret_cast<const Pack<Key>*>(items_), 0, count);
  }

  // Or with values: calls write_key(rank, key) for each key, and moves the values likewise. `to`
  // may equal `from`.
  template <class Order, class WriteKey>
  __device__ void write_pairs(int count, const Order& order, WriteKey write_key, const Value* from,
                              Value* to) {
    unsigned ranks[bucket_rows];
    for_each_bucket_item(count, [&](int row, int position) {
      ranks[row] = rank_at(position, order);
      write_key(ranks[row], items<Key>()[position]);
    });
    __syncthreads();
    const int start =
        start_loading_items<bucket_threads>(reinterpret_cast<Pack<Value>*>(items_), 0, from, count);
    wait_for_tiles();
    for_each_bucket_item(count, [&](int row, int position) {
      to[ranks[row]] = items<Value>()[start + origins_[position]];
    });
  }

 private:
  static constexpr bool has_values = !std::is_void_v<Value>;
  static constexpr int item_bytes =
      std::max(sizeof(Key), sizeof(std::conditional_t<has_values, Value, Key>));

  // Of a thread. Odd, so that the threads' bins start in different banks.
  static constexpr int bin_packs = 3;
  static constexpr unsigned bin_count = bucket_threads * bin_packs * pack_words;

  template <class Item>
  __device__ Item* items() {
    return reinterpret_cast<Item*>(items_);
  }

  template <class Order>
  __device__ unsigned* bin_of(Key key, const Order& order) {
    return reinterpret_cast<unsigned*>(bins_ + 1) + __umulhi(order.fraction(key), bin_count);
  }

  // Returns the largest of this thread's counts.
  __device__ static unsigned turn_counts_into_starts(Pack<unsigned>* own_bins) {
    unsigned total = 0;
    unsigned largest = 0;
#pragma unroll
    for (int pack = 0; pack < bin_packs; ++pack) {
      const Pack<unsigned> counts = own_bins[pack];
      largest = std::max(largest, reduce_pack<Max>(counts));
      total += reduce_pack<Sum>(counts);
    }
    unsigned end = block_exclusive_scan<Sum<unsigned>, bucket_threads>(total).prefix;
#pragma unroll
    for (int pack = 0; pack < bin_packs; ++pack) {
      const Pack<unsigned> counts = own_bins[pack];
      own_bins[pack] =
          Pack<unsigned>::generate([&](int i) { return (end += counts[i]) - counts[i]; });
    }
    return largest;
  }

  // Each bin's counter has by now reached the bin's end.
  template <class Order>
  __device__ unsigned rank_at(unsigned position, const Order& order) {
    const unsigned* const bin = bin_of(items<Key>()[position], order);
    const Key own = order.compared(items<Key>()[position]);
    const unsigned end = bin[0];
    unsigned other = bin[-1];
    unsigned rank = other;
#pragma unroll 1
    do {
      const Key key = order.compared(items<Key>()[other]);
      const bool came_first = origins_[other] < origins_[position];
      rank += static_cast<unsigned>((key < own) | ((key == own) & came_first));
    } while (++other < end);
    return rank;
  }

  Pack<unsigned> bins_[1 + bin_count / pack_words];                      // the first pack is zero
  Pack<unsigned> items_[bucket_capacity * item_bytes / pack_bytes + 1];  // keys, and then values
  std::uint16_t origins_[has_values ? bucket_capacity : 1];
  unsigned fullest_;
};

}  // namespace gpubench::primitives
