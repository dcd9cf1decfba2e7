// One block's part of a radix pass: it arranges a tile in shared memory by an 8-bit digit of each
// item, so that the items of a digit can then be written as one run.
//
// A warp holds consecutive items, in rows of one item per lane. Each warp has a counter for each
// digit, which first counts its items and then hands out their positions.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/primitives/run_writer.hpp"
#include "kernels/primitives/shared_items.hpp"

namespace gpubench::primitives {

// It uses the block's dynamic shared memory, for `Arrays` arrays whose items move together.
template <class Item, int Arrays = 1>
class RadixTile {
 public:
  // The items of a thread. With the most, an H100's multiprocessor still takes two blocks. The
  // fewest fit in the 64 KiB of shared memory that every GPU has.
  static constexpr int max_rows = (Arrays == 1 ? 128 : 88) / sizeof(Item);
  static constexpr int min_rows = (Arrays == 1 ? 64 : 40) / sizeof(Item);

  // Both ends of a run fill only part of a cache line, which is slow. So tiles are large, unless
  // some multiprocessors would then have none.
  static RadixTile for_items(std::int64_t n) {
    const bool are_many = n / RadixTile(max_rows).capacity() >= gpu::limits().multiprocessors;
    return are_many ? largest() : smallest();
  }

  GPUBENCH_HOST_DEVICE static RadixTile smallest() { return RadixTile(min_rows); }

  static RadixTile largest() {
    constexpr std::size_t static_bytes = 1024;  // more than any pass has
    const RadixTile full(max_rows);
    const bool fits = full.shared_bytes() + static_bytes <= gpu::limits().shared_bytes_per_block;
    return fits ? full : smallest();
  }

  GPUBENCH_HOST_DEVICE int capacity() const { return rows_ * radix_threads; }

  std::size_t shared_bytes() const { return sizeof(Shared) + sizeof(Item) * Arrays * capacity(); }

  __device__ Item* staged(int array = 0) const {
    return reinterpret_cast<Item*>(&shared() + 1) + array * capacity();
  }

  // The tile's item that this thread holds in its first row. Those of the others are row_offset()
  // further on.
  __device__ int first_item() const { return warp_index() * warp_items() + gpu::own_lane(); }
  __device__ static int row_offset(int row) { return row * gpu::warp_size; }

  __device__ bool has_item(int row, int count) const {
    return row_offset(row) < count - first_item();
  }

  // Unrolled, so that what `action` indexes with the row stays in registers.
  template <class Action>
  __device__ void for_each_row(Action action) const {
#pragma unroll
    for (int row = 0; row < max_rows; ++row) {
      if (row == min_rows && rows_ == min_rows) {
        break;
      }
      action(row);
    }
  }

  __device__ Item in_last_row(const Item (&items)[max_rows]) const {
    return rows_ == min_rows ? items[min_rows - 1] : items[max_rows - 1];
  }

  // By the whole block, before arrange(). digit_at(row) is the digit of this thread's item.
  template <class DigitAt>
  __device__ Digits<max_rows> count_digits(DigitAt digit_at) const {
#pragma unroll
    for (int first = 0; first < radix; first += gpu::warp_size) {
      counters()[first + gpu::own_lane()] = 0;
    }
    gpu::sync_warp();
    Digits<max_rows> digits;
    for_each_row([&](int row) {
      const unsigned digit = digit_at(row);
      atomicAdd(&counters()[digit], 1U);
      digits.set(row, digit);
    });
    return digits;
  }

  // By the whole block, for a tile of `count` items. Calls stage(row, position) for each row, also
  // past the count, whose positions are then past it too. Ends by waiting for asynchronous copies
  // and for the block.
  //
  // A warp that need not keep the order among its own items of a digit takes a quicker way.
  // `starts` learns each digit's count by announce(), and start() returns where its run goes.
  template <class Starts, class Stage>
  __device__ void arrange(Digits<max_rows> digits, int count, bool keeps_order, Starts& starts,
                          Stage stage) const {
    if ((warp_index() + 1) * warp_items() > count) {
      put_padding_last(digits, count);
      keeps_order = true;
    }
    __syncthreads();
    turn_counts_into_positions(count, starts);
    if (keeps_order) {
      rank_in_order(digits, stage);
    } else {
      rank_in_any_order(digits, stage);
    }
    const std::int64_t start = starts.start();
    if (has_digit()) {
      Run& run = shared().runs[thread_index()];
      run.shift = start - run.first;
    }
    wait_for_tiles();
  }

  // After arrange(): writes each run to its place in `to`.
  __device__ void write(const std::array<Item*, Arrays>& to) const {
    RunWriter<Item, Arrays>(shared().runs, staged(), capacity(), to).write();
  }

 private:
  // The staged items follow it. Host code, which needs the size, takes warps to have 32 lanes, and
  // that is the larger.
  struct Shared {
    Run runs[radix];
    unsigned counters[radix_warps][radix];
  };

  GPUBENCH_HOST_DEVICE explicit RadixTile(int rows) : rows_(rows) {}

  __device__ static Shared& shared() { return *gpu::dynamic_shared_memory<Shared>(); }
  __device__ static unsigned* counters() { return shared().counters[warp_index()]; }
  __device__ int warp_items() const { return rows_ * gpu::warp_size; }

  // Takes `count` positions for the digit if this lane wants them, and returns the first.
  __device__ static unsigned take_positions(bool wants, unsigned digit, unsigned count) {
    return wants ? atomicAdd(counters() + digit, count) : 0;
  }

  // Rows past the count get the highest digit.
  __device__ void put_padding_last(Digits<max_rows>& digits, int count) const {
    for_each_row([&](int row) {
      if (!has_item(row, count)) {
        atomicSub(&counters()[digits[row]], 1U);
        atomicAdd(&counters()[radix - 1], 1U);
        digits.set_to_highest(row);
      }
    });
  }

  template <class Starts>
  __device__ static void turn_counts_into_positions(int count, Starts& starts) {
    unsigned total = 0;
    if (has_digit()) {
#pragma unroll
      for (const auto& of_warp : shared().counters) {
        total += of_warp[thread_index()];
      }
      starts.announce(total);
    }
    unsigned position = sum_of_lower_digits(total);
    if (has_digit()) {
      Run& run = shared().runs[thread_index()];
      run.first = static_cast<int>(position);
      run.end = std::min(static_cast<int>(position + total), count);
#pragma unroll
      for (auto& of_warp : shared().counters) {
        const unsigned in_warp = of_warp[thread_index()];
        of_warp[thread_index()] = position;
        position += in_warp;
      }
    }
    __syncthreads();
  }

  // The last lane with a digit takes the positions for all of them.
  template <class Stage>
  __device__ void rank_in_order(const Digits<max_rows>& digits, Stage stage) const {
    for_each_row([&](int row) {
      const LaneMask same = lanes_with_same(digits[row]);
      const unsigned earlier = earlier_lane_count(same);
      const int last = highest_lane(same);
      const unsigned first = take_positions(gpu::own_lane() == last, digits[row], earlier + 1);
      stage(row, gpu::shuffle(first, last) + earlier);
    });
  }

  // Each lane takes its own position. Lanes that use one counter wait for each other, so the digit
  // that is most common in the first row is counted in a register.
  template <class Stage>
  __device__ void rank_in_any_order(const Digits<max_rows>& digits, Stage stage) const {
    const unsigned common =
        gpu::warp_max(lane_count(lanes_with_same(digits[0])) * radix + digits[0]) % radix;
    unsigned next_common = counters()[common];
    for_each_row([&](int row) {
      const bool is_common = digits[row] == common;
      const LaneMask with_common = lanes_where(is_common);
      const unsigned taken = take_positions(!is_common, digits[row], 1);
      stage(row, is_common ? next_common + earlier_lane_count(with_common) : taken);
      next_common += lane_count(with_common);
    });
  }

  int rows_;
};

}  // namespace gpubench::primitives
