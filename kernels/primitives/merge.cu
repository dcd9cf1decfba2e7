// merge and the set operations, also by key. One launch cuts the two ranges into tiles. In a
// second, a block reads its tile once and writes its outputs once; see merge_tile.hpp.
#include <algorithm>

#include "kernels/common/lookback.hpp"
#include "kernels/primitives/merge_tile.hpp"
#include "kernels/primitives/plans.hpp"
#include "kernels/primitives/workspace_layout.hpp"

namespace gpubench::primitives {
namespace {

constexpr int cut_threads = 64;  // few, to spread the searches over the multiprocessors
constexpr int resident_merge_blocks = 4;

// How many outputs the earlier tiles of a set operation have.
struct OutputCounts {
  Word* tile_counter;
  LookbackSlot* slots;
};

// Also clears `counts`.
template <class T>
__global__ void __launch_bounds__(cut_threads)
    cut_kernel(MergeJob<T> job, int tiles, bool matches_keys, OutputCounts counts) {
  gpu::let_next_kernel_begin();
  const int tile = static_cast<int>(blockIdx.x) * cut_threads + thread_index();
  const MergePath<T, std::int64_t> path{job.a.keys, job.b.keys, {job.a.count, job.b.count}};
  if (tile < tiles) {
    const auto cut = path.cut_from_guess(std::int64_t{tile} * job.tile_keys());
    job.cuts[tile] = matches_keys ? path.balanced(cut) : cut;
    counts.slots[tile] = {};
  }
  if (tile == 0) {
    job.cuts[tiles] = path.end;
    *counts.tile_counter = 0;
  }
}

template <class T>
__global__ void __launch_bounds__(merge_threads, gpu::resident_blocks(resident_merge_blocks))
    merge_kernel(MergeJob<T> job) {
  gpu::wait_for_previous_kernel();
  const MergeTile<T, false> tile(job, static_cast<int>(blockIdx.x));
  __syncthreads();
  tile.stage_keys(tile.keys_before_thread());
  __syncthreads();
  tile.store(tile.keys_before(), tile.keys_before_thread(), tile.size());
}

template <class T>
__global__ void __launch_bounds__(merge_threads, gpu::resident_blocks(resident_merge_blocks))
    set_operation_kernel(MergeJob<T> job, OutputCounts counts, std::int64_t* count) {
  gpu::wait_for_previous_kernel();
  DecoupledLookback<Sum<Count>, merge_threads> lookback(counts.tile_counter, counts.slots);
  const MergeTile<T, true> tile(job, lookback.tile());
  const auto [offset, kept] = lookback.scan_tile<Sum<int>>(tile.kept_by_thread());
  tile.stage_keys(offset);
  const auto kept_earlier = static_cast<std::int64_t>(lookback.look_back());
  if (lookback.is_last_tile() && thread_index() == 0) {
    *count = kept_earlier + kept;
  }
  tile.store(kept_earlier, offset, kept);
}

template <class T>
struct MergeLaunch {
  MergeJob<T> job{};
  int tiles;
  OutputCounts counts;

  // Short inputs get small tiles, so that more multiprocessors have one.
  MergeLaunch(std::int64_t n, WorkspaceLayout& layout) {
    constexpr std::int64_t few_tiles = 256;
    const std::int64_t steps = n / (few_tiles * merge_threads) | (merge_step_group - 1);
    job.steps = static_cast<int>(std::min<std::int64_t>(steps, max_merge_steps<T>));
    tiles =
        static_cast<int>(std::max<std::int64_t>(divide_up<std::int64_t>(n, job.tile_keys()), 1));
    job.cuts = layout.take<Cut<std::int64_t>>(tiles + 1);
    counts = {layout.take<Word>(1), layout.take<LookbackSlot>(tiles)};
  }
};

// With a `count` it is a set operation, and else a merge.
template <class T>
void launch_merge(KeptSteps kept, SortedRange<T> a, SortedRange<T> b, T* out_keys, T* out_values,
                  std::int64_t* count, Workspace workspace, Stream stream) {
  WorkspaceLayout layout(workspace);
  auto [job, tiles, counts] = MergeLaunch<T>(a.count + b.count, layout);
  job.a = a;
  job.b = b;
  job.out_keys = out_keys;
  job.out_values = out_values;
  job.kept = kept;
  // A tile with values takes longer, and prefetches those too. On an H100, 6 is too far for merge.
  job.prefetch_distance = prefetch_distance(job.shared_bytes()) * (out_values == nullptr ? 4 : 1);
  gpu::launch(cut_kernel<T>, {divide_up<unsigned>(tiles, cut_threads), cut_threads, 0, stream}, job,
              tiles, count != nullptr, counts);
  gpu::check_launch("launching the cutting of sorted ranges");
  const gpu::Launch over_tiles{static_cast<unsigned>(tiles), merge_threads, job.shared_bytes(),
                               stream};
  if (count == nullptr) {
    gpu::launch_early(merge_kernel<T>, over_tiles, job);
  } else {
    gpu::launch_early(set_operation_kernel<T>, over_tiles, job, counts, count);
  }
}

KeptSteps kept_by(SetOperation operation) {
  using enum SetOperation;
  const auto mask = [](bool keeps) { return keeps ? ~0U : 0; };
  return {.a_alone = mask(operation != intersection),
          .b_alone = mask(operation == set_union || operation == symmetric_difference),
          .matched = mask(operation == set_union || operation == intersection)};
}

}  // namespace

template <class T>
std::size_t merge_workspace_bytes(std::int64_t n) {
  WorkspaceLayout layout;
  const MergeLaunch<T> measured(n, layout);
  return layout.bytes();
}

template <class T>
void merge_by_key(SortedRange<T> a, SortedRange<T> b, T* out_keys, T* out_values,
                  Workspace workspace, Stream stream) {
  launch_merge(kept_by(SetOperation::set_union), a, b, out_keys, out_values, nullptr, workspace,
               stream);
}

template <class T>
void merge(SortedRange<T> a, SortedRange<T> b, T* out, Workspace workspace, Stream stream) {
  merge_by_key<T>(a, b, out, nullptr, workspace, stream);
}

template <class T>
void set_operation_by_key(SetOperation operation, SortedRange<T> a, SortedRange<T> b, T* out_keys,
                          T* out_values, std::int64_t* count, Workspace workspace, Stream stream) {
  launch_merge(kept_by(operation), a, b, out_keys, out_values, count, workspace, stream);
}

template <class T>
void set_operation(SetOperation operation, SortedRange<T> a, SortedRange<T> b, T* out,
                   std::int64_t* count, Workspace workspace, Stream stream) {
  set_operation_by_key<T>(operation, a, b, out, nullptr, count, workspace, stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                                                         \
  template std::size_t merge_workspace_bytes<T>(std::int64_t);                                 \
  template void merge(SortedRange<T>, SortedRange<T>, T*, Workspace, Stream);                  \
  template void merge_by_key(SortedRange<T>, SortedRange<T>, T*, T*, Workspace, Stream);       \
  template void set_operation(SetOperation, SortedRange<T>, SortedRange<T>, T*, std::int64_t*, \
                              Workspace, Stream);                                              \
  template void set_operation_by_key(SetOperation, SortedRange<T>, SortedRange<T>, T*, T*,     \
                                     std::int64_t*, Workspace, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_PRIMITIVES_FOR_EACH_WIDE_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::primitives
