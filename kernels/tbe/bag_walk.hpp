// How the tuned forward passes walk a bag. Its thread group first lists the rows in shared memory,
// so that no load of a row waits for the load of an id, and then has several rows in flight.
#pragma once

#include "kernels/common/thread.hpp"
#include "kernels/tbe/bags.hpp"
#include "kernels/tbe/columns.hpp"
#include "kernels/tbe/groups.hpp"
#include "kernels/tbe/read_policy.hpp"

namespace gpubench::tbe {

// Kept small, since shared memory is taken from L1, where the hot rows are.
struct alignas(8) StagedRow {
  int row;  // within its table; or, below `pruned`, a slot in the cache
  float scale;
};

// Rows in flight for each thread. Short bags would leave most of a deep round unused.
inline constexpr int deep_round = 8;
inline constexpr int shallow_round = 2;

struct WalkSizes {
  int mean_length;  // of a bag
  int stage_size;   // the rows that a group lists at a time; a multiple of deep_round

  bool has_short_bags() const { return mean_length < 5; }
};

struct WalkLaunch {
  // Rows that are wider than a group continue along y.
  WalkLaunch(const Tables& tables, const Request& request, int threads_per_row, Stream stream) {
    const dim3 block = block_for(std::clamp(threads_per_row, 4, 32));
    const auto threads = static_cast<int>(block.x);
    dim3 grid = grid_for(bag_count(tables, request), block);
    grid.y = divide_up(threads_per_row, threads);
    sizes.mean_length = request.id_count / bag_count(tables, request);
    sizes.stage_size =
        std::clamp(divide_up(sizes.mean_length, deep_round) * deep_round, 2 * threads, 8 * threads);
    launch = {grid, block, sizeof(StagedRow) * block.y * sizes.stage_size, stream};
  }

  gpu::Launch launch;
  WalkSizes sizes;
};

// The value, of which the compiler then knows nothing.
__device__ inline int opaque(int value) {
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+r"(value));
#endif
  return value;
}

// Prefetches the bag's ids before its offset has arrived, guessing that all bags are equally long.
__device__ inline void prefetch_ids(const Request& request, int mean_length) {
  constexpr int ids_per_step = 8;
  const std::int64_t position =
      std::int64_t{group_index()} * mean_length + std::int64_t{rank_in_group()} * ids_per_step;
  if (rank_in_group() * ids_per_step < mean_length && position < request.id_count) {
    gpu::prefetch(static_cast<const char*>(request.ids) + position * (request.is_wide ? 8 : 4));
  }
}

// One thread's part in the walk, which takes the bag's ids a stage at a time, and a stage's rows in
// rounds of Depth. Round r takes the ids r, r + rounds, and so on: hot rows tend to lie together,
// and a round of those alone would leave DRAM idle. Spare entries repeat a row with a scale of 0.
template <int Depth>
class BagWalk {
 public:
  __device__ BagWalk(const Tables& tables, const Request& request, WalkSizes sizes,
                     int thread_columns)
      : bag(tables, request, has_bag(tables, request) ? group_index() : 0),
        column((static_cast<int>(blockIdx.y) * group_size() + rank_in_group()) * thread_columns),
        columns_left(has_bag(tables, request) ? bag.table.dim - column : 0),
        tables_(tables),
        request_(request),
        staged_(gpu::dynamic_shared_memory<StagedRow>() +
                std::size_t{threadIdx.y} * sizes.stage_size),
        stage_size_(sizes.stage_size),
        first_(bag.begin),
        end_(has_bag(tables, request) && columns_left + rank_in_group() * thread_columns > 0
                 ? bag.end
                 : bag.begin) {}

  // Lists the first stage. Every thread of the block calls this. row_of(table, key) gives a
  // StagedRow::row, or `pruned`.
  template <class RowOf>
  __device__ ReadPolicy begin(RowOf row_of) const {
    stage(bag, row_of);
    // A pruned id is staged as row 0.
    const int row = rank_in_group() < count() ? staged_[rank_in_group()].row : 0;
    return ReadPolicy(!groups_share_an_id(row == 0 ? -1 : row));
  }

  // Lists the next stage, if there is one.
  template <class RowOf>
  __device__ bool advance(RowOf row_of) {
    first_ += stage_size_;
    if (first_ >= end_) {
      return false;
    }
    sync_group();
    stage(bag_again(), row_of);
    return true;
  }

  // Calls use(load(row), scale, position) for each entry of the stage, with InFlight loads at a
  // time. A spare entry's position is -1.
  template <int InFlight, class Load, class Use>
  __device__ void for_each_row(Load load, Use use) const {
    const int rounds = divide_up(count(), Depth);
    if (rounds == 0 || columns_left <= 0) {
      return;
    }
    decltype(load(0)) loaded[InFlight];
    const auto load_from = [&](int first) {
#pragma unroll
      for (int step = 0; step < InFlight; ++step) {
        loaded[step] = load(staged_[first + step].row);
      }
    };
    // The loads come last in the loop, and opaque() keeps them there. At its top, the compiler
    // would put most of them off until the first had arrived.
    load_from(0);
#pragma unroll 1
    for (int first = 0; first < rounds * Depth; first += InFlight) {
#pragma unroll
      for (int step = 0; step < InFlight; ++step) {
        const int i = id_index(first + step, rounds);
        use(loaded[step], staged_[first + step].scale, i < count() ? first_ + i : -1);
      }
      if (opaque(first + InFlight) < rounds * Depth) {
        load_from(first + InFlight);
      }
    }
  }

  // Where the thread's pooled columns go.
  __device__ std::int64_t output_element() const { return bag_again().output_element(0) + column; }

  const Bag bag;
  const int column;        // the thread's first
  const int columns_left;  // from there to the row's end

 private:
  __device__ static bool has_bag(const Tables& tables, const Request& request) {
    return group_index() < bag_count(tables, request);
  }

  __device__ static int id_index(unsigned entry, int rounds) {
    return static_cast<int>(entry / Depth + entry % Depth * rounds);
  }

  // Read anew, so that it holds no registers while rows are in flight.
  __device__ Bag bag_again() const { return {tables_, request_, opaque(group_index())}; }

  __device__ int count() const { return min(stage_size_, end_ - first_); }

  template <class RowOf>
  __device__ void stage(const Bag& from, RowOf row_of) const {
    constexpr int in_flight = Depth == deep_round ? 4 : 2;
    const int rounds = divide_up(count(), Depth);
    const float bag_scale = request_.pooling == Pooling::mean
                                ? __frcp_rn(static_cast<float>(from.end - from.begin))
                                : 1.0F;
#pragma unroll 1
    for (int first = rank_in_group(); first < rounds * Depth; first += in_flight * group_size()) {
      const auto entry_of = [&](int step) { return first + step * group_size(); };
      const auto is_entry = [&](int step) { return entry_of(step) < rounds * Depth; };
      std::int64_t ids[in_flight];
      float weights[in_flight];
#pragma unroll
      for (int step = 0; step < in_flight; ++step) {
        const int position = first_ + min(id_index(entry_of(step), rounds), count() - 1);
        ids[step] = id_at(request_, position);
        weights[step] = request_.weights == nullptr ? 1.0F : request_.weights[position];
      }
      load_then_use<in_flight>(
          [&](int step) {
            return is_entry(step) ? row_of(from.table, from.key_of(ids[step])) : pruned;
          },
          [&](int step, int row) {
            const bool counts = row != pruned && id_index(entry_of(step), rounds) < count();
            if (is_entry(step)) {
              staged_[entry_of(step)] = {row == pruned ? 0 : row,
                                         counts ? weights[step] * bag_scale : 0.0F};
            }
          });
    }
    sync_group();
  }

  const Tables& tables_;
  const Request& request_;
  StagedRow* staged_;
  int stage_size_;
  int first_;  // the position of the stage's first id
  int end_;
};

}  // namespace gpubench::tbe
