// What the launches of one radix sort share. radix_sort.cu describes them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kernels/primitives/bucket_sort.hpp"
#include "kernels/primitives/digit_lookback.hpp"
#include "kernels/primitives/sort_keys.hpp"

namespace gpubench::primitives {

// `values` is null in a sort of keys alone.
template <class Bits>
struct KeysAndValues {
  Bits* keys;
  Bits* values;

  __device__ KeysAndValues<const Bits> as_input() const { return {keys, values}; }

  __device__ KeysAndValues advanced(std::int64_t items) const {
    return {keys + items, values == nullptr ? nullptr : values + items};
  }
};

template <class Bits, bool HasValues>
using SortTile = RadixTile<Bits, HasValues ? 2 : 1>;

// What the first two launches find out about the keys.
template <class Bits>
struct SortPlan {
  bool uses_buckets;
  BucketMap<Bits> map;
  unsigned varying_digits;  // a bit for each digit of the ordinals that is not the same in all
  unsigned deferred_count;  // see SortJob::deferred
  DigitCounts digits[sizeof(Bits)];
};

template <class Bits>
struct SortJob {
  static constexpr int key_digits = sizeof(Bits);
  static constexpr int max_bucket_digits = 3;

  KeyType<Bits> type;
  std::int64_t n;
  KeysAndValues<const Bits> in;
  KeysAndValues<Bits> out;
  KeysAndValues<Bits> spare;
  unsigned buckets;
  int bucket_digits;      // the digits of a bucket's number
  int bucket_digit_bits;  // as few as will do, for longer runs
  int prefetch_distance;  // in tiles
  SortPlan<Bits>* plan;
  DigitSlots slots;
  std::int64_t* bucket_starts;  // and the end of the last
  unsigned* deferred;           // the buckets that BucketSort could not take

  __device__ DigitPlace bucket_digit(int number) const {
    return {number * bucket_digit_bits, bucket_digit_bits};
  }

  // A bit for each digit that needs a pass: of the bucket's number, or of the ordinal.
  __device__ unsigned digits_to_sort() const {
    return plan->uses_buckets ? (1U << bucket_digits) - 1 : plan->varying_digits;
  }
  __device__ int passes() const { return static_cast<int>(__popc(digits_to_sort())); }

  // Passes alternate between the two arrays. They end in `out`, unless the first would then
  // overwrite its own input.
  __device__ KeysAndValues<Bits> written_by(int pass) const {
    const bool is_in_place =
        in.keys == out.keys || (in.values != nullptr && in.values == out.values);
    const bool starts_in_out = !is_in_place && passes() % 2 == 1;
    return (pass % 2 == 0) == starts_in_out ? out : spare;
  }

  __device__ KeysAndValues<const Bits> after(int passes_done) const {
    return passes_done == 0 ? in : written_by(passes_done - 1).as_input();
  }
};

}  // namespace gpubench::primitives
