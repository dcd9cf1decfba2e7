// How the tuned inference pass walks a bag. Quantised rows are short and their groups small, so a
// stage holds up to eight rows for each thread.
#pragma once

#include "kernels/common/thread.hpp"
#include "kernels/tbe/columns.hpp"
#include "kernels/tbe/read_policy.hpp"
#include "kernels/tbe/staged_rows.hpp"

namespace gpubench::tbe {

struct WalkSizes {
  explicit WalkSizes(const BagGrid& grid)
      : mean_length(grid.mean_length),
        stage_size(std::clamp(divide_up(mean_length, deep_round) * deep_round,
                              2 * grid.group_size(), 8 * grid.group_size())) {}

  int mean_length;  // of a bag
  int stage_size;   // the rows that a group lists at a time; a multiple of deep_round
};

// The value, of which the compiler then knows nothing.
__device__ inline int opaque(int value) {
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+r"(value));
#endif
  return value;
}

// Takes the bag's ids a stage at a time, and a stage's rows in rounds of Depth.
template <int Depth>
class BagWalk : public BagColumns {
 public:
  __device__ BagWalk(const Tables& tables, const Request& request, WalkSizes sizes,
                     int thread_columns)
      : BagColumns(tables, request, thread_columns),
        tables_(tables),
        request_(request),
        staged_(gpu::dynamic_shared_memory<StagedRow>() +
                std::size_t{threadIdx.y} * sizes.stage_size),
        stage_size_(sizes.stage_size),
        first_(bag.begin) {}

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
    if (first_ >= end) {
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

 private:
  __device__ static int id_index(unsigned entry, int rounds) {
    return static_cast<int>(entry / Depth + entry % Depth * rounds);
  }

  // Read anew, so that it holds no registers while rows are in flight.
  __device__ Bag bag_again() const { return {tables_, request_, opaque(group_index())}; }

  __device__ int count() const { return min(stage_size_, end - first_); }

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
};

}  // namespace gpubench::tbe
