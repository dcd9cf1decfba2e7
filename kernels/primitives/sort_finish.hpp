// The launches of a radix sort that follow its passes. They sort within the buckets, or, if the
// passes sorted by the whole key, only see that the result is in `out`.
#pragma once

#include "kernels/common/loads_in_flight.hpp"
#include "kernels/common/partition_point.hpp"
#include "kernels/primitives/sort_pass.hpp"
#include "kernels/primitives/sort_planning.hpp"

namespace gpubench::primitives {

inline constexpr int bucket_search_threads = 64;

// By the whole block of `Threads`, unless the items are there already.
template <int Threads, class Bits>
__device__ void copy_items(KeysAndValues<const Bits> from, KeysAndValues<Bits> to,
                           std::int64_t count) {
  const auto copy = [&](const Bits* source, Bits* target) {
    if (source == target) {
      return;
    }
    constexpr int rows = 8;  // loads in flight
    constexpr int step = rows * Threads;
#pragma unroll 1
    for (std::int64_t first = thread_index(); first < count; first += step) {
      const auto left = static_cast<int>(std::min<std::int64_t>(count - first, +step));
      load_then_use<rows>(
          [&](int row) { return row * Threads < left ? (source + first)[row * Threads] : 0; },
          [&](int row, Bits item) {
            if (row * Threads < left) {
              (target + first)[row * Threads] = item;
            }
          });
    }
  };
  copy(from.keys, to.keys);
  copy(from.values, to.values);
}

// A thread for each bucket, and one for the end.
template <class Bits>
__global__ void __launch_bounds__(bucket_search_threads) find_buckets_kernel(SortJob<Bits> job) {
  gpu::wait_for_previous_kernel();
  gpu::let_next_kernel_begin();
  const unsigned bucket = blockIdx.x * bucket_search_threads + threadIdx.x;
  if (!job.plan->uses_buckets || bucket > job.buckets) {
    return;
  }
  const Bits* const keys = job.after(job.passes()).keys;
  const BucketMap<Bits> map = job.plan->map;
  job.bucket_starts[bucket] = partition_point<std::int64_t>(
      0, job.n, [&](std::int64_t i) { return map.bucket(job.type.sorted_by(keys[i])) < bucket; });
}

template <class Bits, bool HasValues>
using BucketSortOf = BucketSort<Bits, std::conditional_t<HasValues, Bits, void>>;

template <class Bits, bool HasValues>
struct OrderInBucket {
  KeyType<Bits> type;
  BucketMap<Bits> map;

  __device__ Bits compared(Bits ordinal) const {
    return type.template with_zeros_tied<HasValues>(ordinal);
  }
  __device__ unsigned fraction(Bits ordinal) const { return map.fraction(compared(ordinal)); }
};

// As many blocks as an H100's shared memory takes, or else its registers.
template <class Bits, bool HasValues>
inline constexpr int resident_buckets = sizeof(Bits) == 8 ? 3
                                        : HasValues       ? 4
                                                          : 6;

// A block for each bucket. It reads each item once and writes it once.
template <class Bits, bool HasValues>
__global__ void __launch_bounds__(bucket_threads,
                                  gpu::resident_blocks(resident_buckets<Bits, HasValues>))
    sort_buckets_kernel(SortJob<Bits> job) {
  // The time grows with the fullest bin. Beyond this, passes are quicker.
  constexpr unsigned max_in_bin = 48;
  gpu::wait_for_previous_kernel();
  gpu::let_next_kernel_begin();
  const KeysAndValues<const Bits> sorted = job.after(job.passes());
  if (!job.plan->uses_buckets) {
    const std::int64_t first = std::int64_t{mean_bucket_size} * blockIdx.x;
    if (first < job.n) {
      copy_items<bucket_threads>(sorted.advanced(first), job.out.advanced(first),
                                 std::min<std::int64_t>(job.n - first, +mean_bucket_size));
    }
    return;
  }
  const std::int64_t first = job.bucket_starts[blockIdx.x];
  const std::int64_t size = job.bucket_starts[blockIdx.x + 1] - first;
  const KeysAndValues<const Bits> from = sorted.advanced(first);
  const KeysAndValues<Bits> to = job.out.advanced(first);
  if (size <= bucket_capacity) {
    const auto count = static_cast<int>(size);
    Bits ordinals[bucket_rows] = {};
    for_each_bucket_item(count, [&](int row, int item) { ordinals[row] = from.keys[item]; });
#pragma unroll
    for (Bits& loaded : ordinals) {  // in a loop of its own, so that the loads overlap
      loaded = job.type.ordinal(loaded);
    }
    if (HasValues && thread_index() == 0) {
      prefetch_items(from.values, count);
    }
    auto& sort = *gpu::dynamic_shared_memory<BucketSortOf<Bits, HasValues>>();
    const OrderInBucket<Bits, HasValues> order{job.type, job.plan->map};
    const unsigned fullest = sort.move_to_bins(ordinals, count, order, max_in_bin);
    if (fullest <= max_in_bin) {
      const auto key_of = [&](Bits ordinal) { return job.type.key_of(ordinal); };
      if constexpr (HasValues) {
        const auto write_key = [&](unsigned rank, Bits ordinal) {
          to.keys[rank] = key_of(ordinal);
        };
        sort.write_pairs(count, order, write_key, from.values, to.values);
      } else {
        sort.write_keys(count, fullest, key_of, to.keys);
      }
      return;
    }
  }
  if (thread_index() == 0) {
    job.deferred[atomicAdd(&job.plan->deferred_count, 1U)] = blockIdx.x;
  }
}

// The `starts` of RadixTile::arrange(), for a block that has all tiles of a pass to itself.
class RunningStarts {
 public:
  // By the whole block. digit_at(i) is the digit of item i.
  template <class DigitAt>
  __device__ RunningStarts(std::int64_t count, DigitAt digit_at) {
    __shared__ unsigned counters[radix];
    constexpr std::int64_t without_overflow = std::int64_t{1} << 31;
    Word total = 0;
    for (std::int64_t first = 0; first < count; first += without_overflow) {
      if (has_digit()) {
        counters[thread_index()] = 0;
      }
      __syncthreads();
      const std::int64_t end = std::min(first + without_overflow, count);
#pragma unroll 8
      for (std::int64_t i = first + thread_index(); i < end; i += radix_threads) {
        atomicAdd(&counters[digit_at(i)], 1U);
      }
      __syncthreads();
      total += has_digit() ? counters[thread_index()] : 0;
    }
    end_ = static_cast<std::int64_t>(sum_of_lower_digits(total));
  }

  __device__ void announce(unsigned count) {
    start_ = end_;
    end_ += count;
  }
  __device__ std::int64_t start() const { return start_; }

 private:
  std::int64_t start_ = 0;
  std::int64_t end_;
};

// By the whole block, through global memory: a pass for each digit of the keys' distance from the
// lowest of them.
template <class Bits, bool HasValues>
__device__ void sort_by_passes(KeyType<Bits> type, KeysAndValues<const Bits> from,
                               std::int64_t count, KeysAndValues<Bits> out,
                               KeysAndValues<Bits> spare) {
  const auto tile = SortTile<Bits, HasValues>::smallest();
  OrdinalRange<Bits> range;
#pragma unroll 8
  for (std::int64_t i = thread_index(); i < count; i += radix_threads) {
    range.include(type.template sorted_by<HasValues>(from.keys[i]));
  }
  range = range.of_block();
  const auto number_of = [&](Bits key) {
    return type.template sorted_by<HasValues>(key) - range.low;
  };
  for (int digit = 0; digit < range.digits(); ++digit) {
    const DigitPlace place{digit * digit_bits};
    const KeysAndValues<Bits> to = from.keys == spare.keys ? out : spare;
    RunningStarts starts(count,
                         [&](std::int64_t i) { return place.digit_of(number_of(from.keys[i])); });
    for (std::int64_t first = 0; first < count; first += tile.capacity()) {
      const auto part = static_cast<int>(std::min<std::int64_t>(count - first, tile.capacity()));
      scatter_tile<Bits, HasValues>(
          tile, from.advanced(first), part, to, [&](auto use) { use(number_of); }, place, starts);
    }
    __syncthreads();
    from = to.as_input();
  }
  copy_items<radix_threads>(from, out, count);
}

// Sorts the buckets that sort_buckets_kernel deferred. Usually there are none.
template <class Bits, bool HasValues>
__global__ void __launch_bounds__(radix_threads, gpu::resident_blocks(resident_radix_blocks))
    sort_deferred_kernel(SortJob<Bits> job) {
  gpu::wait_for_previous_kernel();
  for (unsigned i = blockIdx.x; i < job.plan->deferred_count; i += gridDim.x) {
    const std::int64_t first = job.bucket_starts[job.deferred[i]];
    sort_by_passes<Bits, HasValues>(job.type, job.after(job.passes()).advanced(first),
                                    job.bucket_starts[job.deferred[i] + 1] - first,
                                    job.out.advanced(first), job.spare.advanced(first));
    __syncthreads();
  }
}

}  // namespace gpubench::primitives
