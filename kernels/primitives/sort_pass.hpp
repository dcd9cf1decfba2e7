// A pass of the radix sort: it reads each item once, and writes it once, in the order of a digit.
#pragma once

#include "kernels/primitives/sort_job.hpp"

namespace gpubench::primitives {

// By the whole block: moves `count` items to their places in `to`. with_numbers(use) calls
// use(number_of), where number_of(key) is what `place` takes the digit from.
template <class Bits, bool HasValues, class WithNumbers, class Starts>
__device__ void scatter_tile(SortTile<Bits, HasValues> tile, KeysAndValues<const Bits> from,
                             int count, KeysAndValues<Bits> to, WithNumbers with_numbers,
                             DigitPlace place, Starts& starts) {
  constexpr int rows = SortTile<Bits, HasValues>::max_rows;
  from = from.advanced(tile.first_item());
  Bits keys[rows] = {};
  tile.for_each_row([&](int row) {
    keys[row] = tile.has_item(row, count) ? in_global_memory(from.keys)[tile.row_offset(row)] : 0;
  });
  Digits<rows> digits;
  bool keeps_order = true;
  with_numbers([&](auto number_of) {
    digits = tile.count_digits([&](int row) { return place.digit_of(number_of(keys[row])); });
    if constexpr (!HasValues) {
      // Earlier passes sorted by the lower bits. If those are equal, there is no order to keep.
      keeps_order = gpu::shuffle(place.lower_bits_of(number_of(keys[0])), 0) !=
                    gpu::shuffle(place.lower_bits_of(number_of(tile.in_last_row(keys))), last_lane);
    }
  });
  tile.arrange(digits, count, keeps_order, starts, [&](int row, unsigned position) {
    tile.staged(0)[position] = keys[row];
    if (HasValues && tile.has_item(row, count)) {
      copy_to_shared(&tile.staged(1)[position], from.values + tile.row_offset(row));
    }
  });
  if constexpr (HasValues) {
    tile.write({to.keys, to.values});
  } else {
    tile.write({to.keys});
  }
}

// Pass number `pass` of those that the plan asks for; it may ask for fewer.
template <class Bits, bool HasValues>
__global__ void __launch_bounds__(radix_threads, gpu::resident_blocks(resident_radix_blocks))
    sort_pass_kernel(SortTile<Bits, HasValues> tile, SortJob<Bits> job, int pass) {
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
  const std::int64_t first = std::int64_t{lookback.tile()} * tile.capacity();
  const auto count = static_cast<int>(std::min<std::int64_t>(job.n - first, tile.capacity()));
  if constexpr (HasValues) {
    prefetch_tile(from.values, job.n, first, tile.capacity());
  }
  prefetch_tile(from.keys, job.n, first + job.prefetch_distance * tile.capacity(), tile.capacity());
  scatter_tile<Bits, HasValues>(tile, from.advanced(first), count, to, with_numbers, place,
                                lookback);
}

}  // namespace gpubench::primitives
