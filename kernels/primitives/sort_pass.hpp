// A pass of the radix sort: it reads each item once, and writes it once, in the order of a digit.
#pragma once

#include "kernels/primitives/sort_job.hpp"

namespace gpubench::primitives {

// It is the block's dynamic shared memory.
template <class Bits, bool HasValues>
class SortTile {
 public:
  static constexpr int rows = sort_rows<Bits, HasValues>;
  static constexpr int capacity = RadixTile<rows>::capacity;

  // By the whole block: moves `count` items to their places in `to`. with_numbers(use) calls
  // use(number_of), where number_of(key) is what `place` takes the digit from.
  template <class WithNumbers, class Starts>
  __device__ void scatter(KeysAndValues<const Bits> from, int count, KeysAndValues<Bits> to,
                          WithNumbers with_numbers, DigitPlace place, Starts& starts) {
    from = from.advanced(tile_.first_item());
    Bits keys[rows];
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      keys[row] =
          tile_.has_item(row, count) ? in_global_memory(from.keys)[tile_.row_offset(row)] : 0;
    }
    Digits<rows> digits;
    bool keeps_order = true;
    with_numbers([&](auto number_of) {
      digits = tile_.count_digits([&](int row) { return place.digit_of(number_of(keys[row])); });
      if constexpr (!HasValues) {
        // Earlier passes sorted by the lower bits. If those are equal, there is no order to keep.
        keeps_order = gpu::shuffle(place.lower_bits_of(number_of(keys[0])), 0) !=
                      gpu::shuffle(place.lower_bits_of(number_of(keys[rows - 1])), last_lane);
      }
    });
    tile_.arrange(digits, count, keeps_order, starts, [&](int row, unsigned position, unsigned) {
      keys_[position] = keys[row];
      if (HasValues && tile_.has_item(row, count)) {
        copy_to_shared(&values_[position], from.values + tile_.row_offset(row));
      }
    });
    with_numbers([&](auto number_of) {
      tile_.for_each_staged(
          count, [&](unsigned position) { return place.digit_of(number_of(keys_[position])); },
          [&](unsigned position, std::int64_t index) {
            in_global_memory(to.keys)[index] = keys_[position];
            if constexpr (HasValues) {
              in_global_memory(to.values)[index] = values_[position];
            }
          });
    });
  }

 private:
  RadixTile<rows> tile_;
  Bits keys_[capacity];
  Bits values_[HasValues ? capacity : 1];
};

// Pass number `pass` of those that the plan asks for; it may ask for fewer.
template <class Bits, bool HasValues>
__global__ void __launch_bounds__(radix_threads, gpu::resident_blocks(HasValues ? 3 : 4))
    sort_pass_kernel(SortJob<Bits> job, int pass) {
  using Tile = SortTile<Bits, HasValues>;
  gpu::wait_for_previous_kernel();
  gpu::let_next_kernel_begin();
  if (pass >= job.passes()) {
    return;
  }
  unsigned digits_left = job.digits_to_sort();
  for (int earlier = 0; earlier < pass; ++earlier) {
    digits_left &= digits_left - 1;
  }
  const int digit = first_item(digits_left);
  const bool uses_buckets = job.plan->uses_buckets;
  const DigitPlace place = uses_buckets ? job.bucket_digit(digit) : DigitPlace{digit * digit_bits};
  const auto with_numbers = [&](auto use) {
    const auto ordinal_of = [&](Bits key) { return job.type.template sorted_by<HasValues>(key); };
    if (uses_buckets) {
      use([&, map = job.plan->map](Bits key) { return map.bucket(ordinal_of(key)); });
    } else {
      use(ordinal_of);
    }
  };
  const KeysAndValues<const Bits> from = job.after(pass);
  const KeysAndValues<Bits> to = job.written_by(pass);
  DigitLookback lookback(job.slots, &job.plan->digits[digit], pass);
  while (lookback.claim_tile()) {
    prefetch_tile(from.keys, job.n, lookback.tile() + job.prefetch_distance, Tile::capacity);
    if constexpr (HasValues) {
      prefetch_tile(from.values, job.n, lookback.tile(), Tile::capacity);
    }
    const std::int64_t first = std::int64_t{lookback.tile()} * Tile::capacity;
    const auto count = static_cast<int>(std::min<std::int64_t>(job.n - first, +Tile::capacity));
    gpu::dynamic_shared_memory<Tile>()->scatter(from.advanced(first), count, to, with_numbers,
                                                place, lookback);
  }
}

}  // namespace gpubench::primitives
