// What the tuned forward and inference passes share. A thread group first lists some of its bag's
// rows in shared memory (a stage), so that no load of a row waits for the load of an id. It then
// takes them in rounds, with several in flight. Round r takes the ids r, r + rounds, and so on: hot
// rows tend to lie together, and a round of those alone would leave DRAM idle. Spare entries repeat
// a row with a scale of 0.
#pragma once

#include "kernels/tbe/bags.hpp"
#include "kernels/tbe/groups.hpp"

namespace gpubench::tbe {

// Kept small, since shared memory is taken from L1, where the hot rows are.
struct alignas(8) StagedRow {
  int row;  // within its table; or the complement of a slot in the cache
  float scale;
};

// Rows in a round. Short bags would leave most of a deep round unused.
inline constexpr int deep_round = 8;
inline constexpr int shallow_round = 2;

// A group for each bag. Rows that are wider than a group continue along y.
struct BagGrid {
  BagGrid(const Tables& tables, const Request& request, int threads_per_row)
      : block(block_for(std::clamp(threads_per_row, 4, 32))),
        grid(grid_for(bag_count(tables, request), block)),
        mean_length(request.id_count / bag_count(tables, request)) {
    grid.y = divide_up(threads_per_row, group_size());
  }

  int group_size() const { return static_cast<int>(block.x); }
  bool has_short_bags() const { return mean_length < 5; }

  gpu::Launch launch(int stage_rows, Stream stream) const {
    return {grid, block, sizeof(StagedRow) * block.y * stage_rows, stream};
  }

  dim3 block;
  dim3 grid;
  int mean_length;  // of a bag
};

// One thread's part in such a grid. A group without a bag, or beyond its row's end, gets no ids.
struct BagColumns {
  __device__ BagColumns(const Tables& tables, const Request& request, int thread_columns)
      : bag(tables, request, has_bag(tables, request) ? group_index() : 0),
        column((static_cast<int>(blockIdx.y) * group_size() + rank_in_group()) * thread_columns),
        columns_left(has_bag(tables, request) ? bag.table.dim - column : 0),
        end(has_bag(tables, request) && columns_left + rank_in_group() * thread_columns > 0
                ? bag.end
                : bag.begin) {}

  const Bag bag;
  const int column;        // the thread's first
  const int columns_left;  // from there to the row's end
  const int end;           // of the group's ids

 private:
  __device__ static bool has_bag(const Tables& tables, const Request& request) {
    return group_index() < bag_count(tables, request);
  }
};

// Prefetches the bag's ids before its offset has arrived, guessing that all bags are equally long.
__device__ inline void prefetch_ids(const Request& request, int mean_length) {
  constexpr int ids_per_step = 8;
  const std::int64_t position =
      std::int64_t{group_index()} * mean_length + std::int64_t{rank_in_group()} * ids_per_step;
  if (rank_in_group() * ids_per_step < mean_length && position < request.id_count) {
    gpu::prefetch(static_cast<const char*>(request.ids) + position * (request.is_wide ? 8 : 4));
  }
}

}  // namespace gpubench::tbe
