// Writes a tile that a radix pass has arranged in shared memory, as one run for each digit.
//
// A warp's store that straddles two cache lines costs as much as two, so each store here begins at
// the start of a line. A step is what one store covers. The first few steps of the runs are dealt
// to the warps by digit. The rest of long runs is dealt by position, so that no distribution of
// digits leaves one warp with most of the work.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/primitives/digits.hpp"

namespace gpubench::primitives {

struct alignas(16) Run {
  int first;  // positions in the tile
  int end;
  std::int64_t shift;  // from those to positions in the output
};

template <class Item, int Arrays>
class RunWriter {
 public:
  __device__ RunWriter(const Run* runs, const Item* staged, int capacity,
                       const std::array<Item*, Arrays>& to)
      : runs_(runs), staged_(staged), capacity_(capacity), to_(to) {}

  // By the whole block.
  __device__ void write() const {
    write_heads();
    write_tails();
  }

 private:
  static constexpr int line_items = cache_line_bytes / sizeof(Item);
  static constexpr int head_steps =
      sizeof(Item) == 4 ? 3 : 2;  // enough for a run of the mean length

  __device__ int line_start(const Run& run, int position) const {
    const auto address = reinterpret_cast<std::uintptr_t>(to_[0]);
    const auto item = static_cast<unsigned>(address / sizeof(Item) + run.shift + position);
    return position - static_cast<int>(item % line_items);
  }

  __device__ int tail_start(const Run& run) const {
    return line_start(run, run.first) + head_steps * gpu::warp_size;
  }

  // `Steps` steps from `start` on, but nothing before the run or from `end` on. All loads come
  // before the stores, so that they overlap.
  template <int Steps>
  __device__ void write_steps(const Run& run, int start, int end) const {
    const int own = start + gpu::own_lane();
    Item items[Steps][Arrays];
    const auto for_each_item = [&](auto action) {
#pragma unroll
      for (int step = 0; step < Steps; ++step) {
        const int offset = step * gpu::warp_size;
#pragma unroll
        for (int array = 0; array < Arrays; ++array) {
          if ((step > 0 || own >= run.first) && own + offset < end) {
            action(items[step][array], array, offset);
          }
        }
      }
    };
    for_each_item([&](Item& item, int array, int offset) {
      item = staged_[array * capacity_ + own + offset];
    });
    for_each_item([&](Item& item, int array, int offset) {
      in_global_memory(to_[array])[run.shift + own + offset] = item;
    });
  }

  __device__ void write_heads() const {
#pragma unroll 1
    for (int digit = warp_index(); digit < radix; digit += radix_warps) {
      if (const Run run = runs_[digit]; run.first < run.end) {
        write_steps<head_steps>(run, line_start(run, run.first), run.end);
      }
    }
  }

  // A warp has an equal share of the positions, with its limits moved back to the start of a line.
  __device__ void write_tails() const {
    constexpr int steps = 4;  // at a time
    const int first = warp_index() * (capacity_ / radix_warps);
    const int end = first + capacity_ / radix_warps;
    unsigned with_tail = 0;  // a bit for each of this lane's digits
#pragma unroll
    for (int group = 0; group < radix / gpu::warp_size; ++group) {
      const Run run = runs_[group * gpu::warp_size + gpu::own_lane()];
      with_tail |= std::max(tail_start(run), first) < std::min(run.end, end) ? 1U << group : 0;
    }
    while (const LaneMask lanes = lanes_where(with_tail != 0)) {
      const int lane = highest_lane(lanes);
      const Run run = runs_[first_item(gpu::shuffle(with_tail, lane)) * gpu::warp_size + lane];
      with_tail &= gpu::own_lane() == lane ? with_tail - 1 : ~0U;
      const int stop = run.end > end ? line_start(run, end) : run.end;
#pragma unroll 1
      for (int start = std::max(tail_start(run), line_start(run, first)); start < stop;
           start += steps * gpu::warp_size) {
        write_steps<steps>(run, start, stop);
      }
    }
  }

  const Run* runs_;
  const Item* staged_;
  int capacity_;
  std::array<Item*, Arrays> to_;
};

}  // namespace gpubench::primitives
