// One block's part of a merge or a set operation: the keys of both ranges between two cuts.
//
// The block loads them into shared memory and cuts them again for its threads. Each thread walks
// its part in steps. A step takes the lower key of the two ranges, or both if they match, and two
// bit masks record which. The masks then tell which steps are kept, and where their values are.
#pragma once

#include <cstdint>

#include "kernels/primitives/merge_path.hpp"
#include "kernels/primitives/primitives.hpp"
#include "kernels/primitives/shared_items.hpp"

namespace gpubench::primitives {

inline constexpr int merge_threads = 256;

// A thread's steps are one fewer than a multiple of this. They are thus odd, so that the threads'
// outputs start in different banks.
inline constexpr int merge_step_group = 8;

template <class T>
inline constexpr int max_merge_steps = 128 / sizeof(T) - 1;

// Which steps give an output. Each member is a mask of all ones or all zeros.
struct KeptSteps {
  unsigned a_alone;
  unsigned b_alone;
  unsigned matched;
};

template <class T>
struct MergeJob {
  SortedRange<T> a;
  SortedRange<T> b;
  T* out_keys;
  T* out_values;  // null if there are no values
  KeptSteps kept;
  int steps;
  int prefetch_distance;    // in tiles
  Cut<std::int64_t>* cuts;  // one before each tile, and one at the end

  // Balancing may add a key.
  GPUBENCH_HOST_DEVICE int tile_keys() const { return merge_threads * steps - 1; }

  // With room for aligning both ranges, and for reading just past them.
  std::size_t shared_bytes() const {
    return sizeof(T) * merge_threads * steps + 3 * sizeof(Pack<T>);
  }
};

// Every thread of the block constructs one, and calls stage_keys() and store(). A barrier must
// come before each of those two.
template <class T, bool MatchesKeys>
class MergeTile {
 public:
  __device__ MergeTile(const MergeJob<T>& job, int tile) : job_(job), first_(job.cuts[tile]) {
    const Cut<std::int64_t> end = job.cuts[tile + 1];
    size_ = {static_cast<int>(end.a - first_.a), static_cast<int>(end.b - first_.b)};
    const Cut<int> starts = start_loading(job.a.keys, job.b.keys, size_.b);
    prefetch(tile);
    wait_for_tiles();
    const Cut<int> thread_end = cut_for_threads({items() + starts.a, items() + starts.b, size_});
    walk(starts, thread_end);
    kept_ = (took_a_ & ~took_b_ & job.kept.a_alone) | (~took_a_ & took_b_ & job.kept.b_alone) |
            (took_a_ & took_b_ & job.kept.matched);
  }

  __device__ int kept_by_thread() const { return static_cast<int>(__popc(kept_)); }

  // In a merge, these tell where the thread's and the tile's outputs go.
  __device__ int keys_before_thread() const { return thread_first_.a + thread_first_.b; }
  __device__ std::int64_t keys_before() const { return first_.a + first_.b; }
  __device__ int size() const { return size_.a + size_.b; }

  // `offset` is how many outputs the block's earlier threads have.
  __device__ void stage_keys(int offset) const { stage(outputs_, offset); }

  // Writes the tile's `count` outputs from position `first` on.
  __device__ void store(std::int64_t first, int offset, int count) const {
    store_items<merge_threads>(job_.out_keys + first, packs(), 0, count);
    if (job_.out_values == nullptr || count == 0) {
      return;
    }
    __syncthreads();
    const Cut<int> starts = start_loading(job_.a.values, job_.b.values, b_value_count());
    wait_for_tiles();
    T values[max_merge_steps<T>];
    Cut<int> next{starts.a + thread_first_.a, starts.b + thread_first_.b};
    for_each_step([&](int step) {
      const Cut<int> at = next;
      next.a += has(took_a_, step) ? 1 : 0;
      next.b += has(took_b_, step) ? 1 : 0;
      if (has(kept_, step)) {
        values[step] = items()[has(took_a_, step) ? at.a : at.b];
      }
    });
    __syncthreads();
    stage(values, offset);
    __syncthreads();
    store_items<merge_threads>(job_.out_values + first, packs(), 0, count);
  }

 private:
  __device__ static Pack<T>* packs() { return gpu::dynamic_shared_memory<Pack<T>>(); }
  __device__ static T* items() { return gpu::dynamic_shared_memory<T>(); }
  __device__ static bool has(unsigned steps, int step) { return (steps & 1U << step) != 0; }

  __device__ int b_value_count() const { return job_.kept.b_alone != 0 ? size_.b : 0; }

  // Unrolled, so that what `action` indexes with the step stays in registers.
  template <class Action>
  __device__ void for_each_step(Action action) const {
#pragma unroll
    for (int step = 0; step < max_merge_steps<T>; ++step) {
      if (step % merge_step_group == merge_step_group - 1 && step == job_.steps) {
        break;
      }
      action(step);
    }
  }

  // Returns where the tile's parts of `a` and `b` begin in shared memory.
  __device__ Cut<int> start_loading(const T* a, const T* b, int b_count) const {
    const int a_start = start_loading_items<merge_threads>(packs(), 0, a + first_.a, size_.a);
    const int a_end = a_start + size_.a;
    return {a_start, b_count == 0 ? a_end
                                  : start_loading_items<merge_threads>(packs(), a_end, b + first_.b,
                                                                       b_count)};
  }

  // Into L2: this tile's values, and a later tile's keys, so that DRAM stays busy.
  __device__ void prefetch(int tile) const {
    if (thread_index() != merge_threads - gpu::warp_size) {
      return;
    }
    if (job_.out_values != nullptr) {
      prefetch_items(job_.a.values + first_.a, size_.a);
      if (b_value_count() > 0) {
        prefetch_items(job_.b.values + first_.b, size_.b);
      }
    }
    if (const int ahead = tile + job_.prefetch_distance; ahead < static_cast<int>(gridDim.x)) {
      const Cut<std::int64_t> first = job_.cuts[ahead];
      const Cut<std::int64_t> end = job_.cuts[ahead + 1];
      prefetch_items(job_.a.keys + first.a, static_cast<int>(end.a - first.a));
      prefetch_items(job_.b.keys + first.b, static_cast<int>(end.b - first.b));
    }
  }

  // Finds where this thread begins, and returns where it ends.
  __device__ Cut<int> cut_for_threads(const MergePath<T, int>& path) {
    __shared__ Cut<int> thread_firsts[merge_threads + 1];
    thread_first_ = path.cut(std::min(thread_index() * job_.steps, size()));
    if constexpr (MatchesKeys) {
      thread_first_ = path.balanced(thread_first_);
    }
    thread_firsts[thread_index()] = thread_first_;
    if (thread_index() == 0) {
      thread_firsts[merge_threads] = size_;
    }
    __syncthreads();
    return thread_firsts[thread_index() + 1];
  }

  // A thread with one key too many begins with a match, so its steps always suffice.
  __device__ void walk(Cut<int> starts, Cut<int> thread_end) {
    Cut<int> next{starts.a + thread_first_.a, starts.b + thread_first_.b};
    const Cut<int> end{starts.a + thread_end.a, starts.b + thread_end.b};
    T a = items()[next.a];
    T b = items()[next.b];
    for_each_step([&](int step) {
      const bool has_a = next.a < end.a;
      const bool has_b = next.b < end.b;
      // Bitwise, since the compiler would make branches of && and ||.
      const bool takes_a = has_a & (!has_b | !(b < a));
      const bool takes_b = has_b & (MatchesKeys ? !has_a | !(a < b) : !takes_a);
      outputs_[step] = takes_a ? a : b;
      if (takes_a) {
        took_a_ |= 1U << step;
        a = items()[++next.a];
      }
      if (takes_b) {
        took_b_ |= 1U << step;
        b = items()[++next.b];
      }
    });
  }

  __device__ void stage(const T (&outputs)[max_merge_steps<T>], int offset) const {
    for_each_step([&](int step) {
      if (has(kept_, step)) {
        items()[offset++] = outputs[step];
      }
    });
  }

  const MergeJob<T>& job_;
  Cut<std::int64_t> first_;
  Cut<int> size_{};
  Cut<int> thread_first_{};
  unsigned took_a_ = 0;
  unsigned took_b_ = 0;
  unsigned kept_ = 0;
  T outputs_[max_merge_steps<T>];
};

}  // namespace gpubench::primitives
