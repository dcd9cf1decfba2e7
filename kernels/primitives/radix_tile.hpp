// One block's part of a radix pass: it arranges a tile in shared memory by an 8-bit digit of each
// item, so that the items of a digit can then be written as one run.
//
// A warp holds consecutive items, in rows of one item per lane. Each warp has a counter for each
// digit, which first counts its items and then hands out their positions.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/common/scan.hpp"
#include "kernels/primitives/shared_items.hpp"

namespace gpubench::primitives {

inline constexpr int digit_bits = 8;
inline constexpr int radix = 1 << digit_bits;
inline constexpr int radix_threads = radix;  // thread d looks after digit d

// The digits of a thread's items, four to a register.
template <int Rows>
class Digits {
 public:
  // Once for each row. The digit must be below `radix`.
  __device__ void set(int row, unsigned digit) { words_[row / 4] += digit << 8 * (row % 4); }

  __device__ void set_to_highest(int row) { words_[row / 4] |= 0xffU << 8 * (row % 4); }

  __device__ unsigned operator[](int row) const {
    return __byte_perm(words_[row / 4], 0, 0x4440 + row % 4);
  }

 private:
  unsigned words_[(Rows + 3) / 4] = {};
};

using LaneMask = std::conditional_t<gpu::warp_size == 32, std::uint32_t, std::uint64_t>;

__device__ inline LaneMask lanes_where(bool vote) {
  return static_cast<LaneMask>(gpu::ballot(vote));
}

__device__ inline unsigned lane_count(LaneMask lanes) {
  return gpu::warp_size == 32 ? __popc(static_cast<unsigned>(lanes)) : __popcll(lanes);
}

__device__ inline unsigned earlier_lane_count(LaneMask lanes) {
  return lane_count(lanes & ((LaneMask{1} << gpu::own_lane()) - 1));
}

__device__ inline int highest_lane(LaneMask lanes) {
  return gpu::warp_size == 32 ? 31 - __clz(static_cast<int>(lanes))
                              : 63 - __clzll(static_cast<long long>(lanes));
}

__device__ inline LaneMask lanes_with_same_bit(unsigned digit, unsigned bit) {
#if defined(__CUDA_ARCH__)
  // nvcc makes twice as many instructions of the plain code below.
  unsigned same;
  asm volatile(
      "{ .reg .pred is_set; setp.ne.u32 is_set, %1, 0; vote.sync.ballot.b32 %0, is_set, -1;"
      "  @!is_set not.b32 %0, %0; }"
      : "=r"(same)
      : "r"(digit & bit));
  return same;
#else
  const LaneMask set = lanes_where((digit & bit) != 0);
  return (digit & bit) != 0 ? set : ~set;
#endif
}

// A vote on each bit. CUDA's match instruction is slower when many digits differ.
__device__ inline LaneMask lanes_with_same(unsigned digit) {
  LaneMask same = ~LaneMask{0};
#pragma unroll
  for (int bit = 0; bit < digit_bits; ++bit) {
    same &= lanes_with_same_bit(digit, 1U << bit);
  }
  return same;
}

// It is the start of the block's dynamic shared memory.
template <int Rows>
class RadixTile {
 public:
  static constexpr int capacity = Rows * radix_threads;

  // The tile's item that this thread holds in its first row. Those of the others are row_offset()
  // further on.
  __device__ static int first_item() {
    return warp_index() * Rows * gpu::warp_size + gpu::own_lane();
  }
  __device__ static int row_offset(int row) { return row * gpu::warp_size; }

  __device__ static bool has_item(int row, int count) {
    return row_offset(row) < count - first_item();
  }

  // By the whole block, before arrange(). digit_at(row) is the digit of this thread's item.
  template <class DigitAt>
  __device__ Digits<Rows> count_digits(DigitAt digit_at) {
    unsigned* const counters = counters_[warp_index()];
#pragma unroll
    for (int first = 0; first < radix; first += gpu::warp_size) {
      counters[first + gpu::own_lane()] = 0;
    }
    gpu::sync_warp();
    Digits<Rows> digits;
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      const unsigned digit = digit_at(row);
      atomicAdd(&counters[digit], 1U);
      digits.set(row, digit);
    }
    return digits;
  }

  // By the whole block, for a tile of `count` items. Calls stage(row, position, digit) for each
  // row, also past the count, whose positions are then past it too. Ends by waiting for
  // asynchronous copies and for the block.
  //
  // A warp that need not keep the order among its own items of a digit takes a quicker way.
  // `starts` learns each digit's count by announce(), and start() returns where its run goes.
  template <class Starts, class Stage>
  __device__ void arrange(Digits<Rows> digits, int count, bool keeps_order, Starts& starts,
                          Stage stage) {
    if ((warp_index() + 1) * Rows * gpu::warp_size > count) {
      put_padding_last(digits, count);
      keeps_order = true;
    }
    __syncthreads();
    const unsigned run_start = turn_counts_into_positions(starts);
    if (keeps_order) {
      rank_in_order(digits, stage);
    } else {
      rank_in_any_order(digits, stage);
    }
    shifts_[thread_index()] = starts.start() - run_start;
    wait_for_tiles();
  }

  // After arrange(): calls write(position, where it goes), where digit_at(position) is its digit.
  template <class DigitAt, class Write>
  __device__ void for_each_staged(int count, DigitAt digit_at, Write write) const {
    const auto visit = [&](unsigned position) {
      write(position, shifts_[digit_at(position)] + position);
    };
    if (count == capacity) {
#pragma unroll
      for (int row = 0; row < Rows; ++row) {
        visit(row * radix_threads + thread_index());
      }
      return;
    }
#pragma unroll 1
    for (int position = thread_index(); position < count; position += radix_threads) {
      visit(position);
    }
  }

 private:
  static constexpr int warps = radix_threads / gpu::warp_size;

  // Takes `count` positions for the digit, and returns the first. A lane that wants none uses its
  // spare counter, which is quicker than a branch.
  __device__ unsigned take_positions(bool wants, unsigned digit, unsigned count) {
    return atomicAdd(counters_[warp_index()] + (wants ? digit : radix + gpu::own_lane()), count);
  }

  // Rows past the count get the highest digit.
  __device__ void put_padding_last(Digits<Rows>& digits, int count) {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      if (!has_item(row, count)) {
        atomicSub(&counters_[warp_index()][digits[row]], 1U);
        atomicAdd(&counters_[warp_index()][radix - 1], 1U);
        digits.set_to_highest(row);
      }
    }
  }

  // Returns the position of the first item with this thread's digit.
  template <class Starts>
  __device__ unsigned turn_counts_into_positions(Starts& starts) {
    unsigned total = 0;
#pragma unroll
    for (const auto& of_warp : counters_) {
      total += of_warp[thread_index()];
    }
    starts.announce(total);
    const unsigned run_start = block_exclusive_scan<Sum<unsigned>, radix_threads>(total).prefix;
    unsigned position = run_start;
#pragma unroll
    for (auto& of_warp : counters_) {
      const unsigned count = of_warp[thread_index()];
      of_warp[thread_index()] = position;
      position += count;
    }
    __syncthreads();
    return run_start;
  }

  // The last lane with a digit takes the positions for all of them.
  template <class Stage>
  __device__ void rank_in_order(const Digits<Rows>& digits, Stage stage) {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      const LaneMask same = lanes_with_same(digits[row]);
      const unsigned earlier = earlier_lane_count(same);
      const int last = highest_lane(same);
      const unsigned first = take_positions(gpu::own_lane() == last, digits[row], earlier + 1);
      stage(row, gpu::shuffle(first, last) + earlier, digits[row]);
    }
  }

  // Each lane takes its own position. Lanes that use one counter wait for each other, so the digit
  // that is most common in the first row is counted in a register.
  template <class Stage>
  __device__ void rank_in_any_order(const Digits<Rows>& digits, Stage stage) {
    const unsigned common =
        gpu::warp_max(lane_count(lanes_with_same(digits[0])) * radix + digits[0]) % radix;
    unsigned next_common = counters_[warp_index()][common];
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      const bool is_common = digits[row] == common;
      const LaneMask with_common = lanes_where(is_common);
      const unsigned taken = take_positions(!is_common, digits[row], 1);
      stage(row, is_common ? next_common + earlier_lane_count(with_common) : taken, digits[row]);
      next_common += lane_count(with_common);
    }
  }

  std::int64_t shifts_[radix];  // from a position in the tile to one in the output

  // After a counter for each digit, a warp has a spare one for each lane. Host code, which needs
  // the size, takes warps to have 32 lanes, and that is the larger.
  unsigned counters_[warps][radix + gpu::warp_size];
};

}  // namespace gpubench::primitives
