// Which softmax kernel runs for which shape.
#include <bit>
#include <optional>

#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/partial_exchange.hpp"
#include "kernels/softmax/paths.hpp"
#include "kernels/softmax/softmax.hpp"
#include "kernels/softmax/tuning.hpp"

namespace gpubench::softmax {

namespace {

// All sizes are in packs of 16 bytes. Those that differ between cards are in tuning.hpp.
constexpr int max_packs_per_thread = 8;
constexpr int block_capacity = max_block_threads * max_packs_per_thread;
constexpr int short_row = 2048 + line_packs;  // one block is the fastest at any batch size
constexpr int min_slice = 512;
constexpr int max_slices = 256;

struct Problem {
  const SoftmaxTuning& tuning;
  RowExtent row;
  std::int64_t per_multiprocessor;  // packs of the whole input, divided evenly

  template <class T>
  Problem(const T* x, Shape shape)
      : tuning(sizeof(T) == 4 ? card_tuning().f32 : card_tuning().narrow),
        row(row_extent(x, shape)),
        per_multiprocessor(shape.rows * row.packs / gpu::limits().multiprocessors) {}

  // The whole input is on the chip at once, so latency decides and not bandwidth.
  bool is_small() const { return per_multiprocessor <= 6144; }

  // `large_batch_limit` is where sharing a row between blocks starts to pay on a busy GPU.
  bool suits_one_group(int large_batch_limit) const {
    return row.packs <= (is_small() ? short_row : large_batch_limit);
  }
};

// A group has a thread for each edge, which wastes threads on very short rows. Beyond those,
// staging pays for its two barriers only on a busy GPU, and where rows do not meet in the same
// banks of shared memory.
bool suits_staging(const Problem& problem, Shape shape) {
  const bool is_mostly_edges = problem.row.edges >= std::max(problem.row.packs, 4);
  const bool is_busy =
      !problem.is_small() || shape.rows >= 256 * std::int64_t{gpu::limits().multiprocessors};
  return shape.length <= problem.tuning.max_staged_length &&
         (is_mostly_edges || (is_busy && shape.length > 16 && shape.length % 16 != 0));
}

int group_packs_per_thread(const Problem& problem) {
  const RowExtent row = problem.row;
  if (row.packs > short_row) {
    return max_packs_per_thread;
  }
  // Smaller tiles while the group is narrower than a cache line, or its edges keep it wide anyway.
  const bool is_light = problem.per_multiprocessor <= 2048;
  int tile = is_light && row.packs <= 1024 ? 2 : 4;
  while (tile > 1 && (group_size_for_row(row, tile) < line_packs ||
                      group_size_for_row(row, tile / 2) == group_size_for_row(row, tile))) {
    tile /= 2;
  }
  // A group within a warp is a power of two, so a row may fill little more than half of it.
  const auto capacity = [&](int packs) { return group_size_for_row(row, packs) * packs; };
  if (problem.tuning.has_odd_tiles && !is_light) {
    for (const int odd : {3, 5}) {
      const int group = group_size_for_row(row, odd);
      const bool suits = group > 1 && group <= gpu::limits().warp_size;
      tile = suits && capacity(odd) < capacity(tile) ? odd : tile;
    }
  }
  return tile;
}

// Two blocks to a multiprocessor, and at most 64 to a row so that a warp reads all their Partials
// at once; large blocks when there is plenty of work.
BlocksPlan blocks_plan(const Problem& problem) {
  const int packs = problem.row.packs;
  const int largest = packs >= 3 * block_capacity && problem.per_multiprocessor > 65536
                          ? block_capacity
                          : block_capacity / 2;
  const std::int64_t by_batch = std::min<std::int64_t>(problem.per_multiprocessor / 2, largest);
  const int blocks = std::min(64, gpu::limits().multiprocessors);  // all must run together
  const int wanted = std::max({static_cast<int>(by_batch), divide_up(packs, blocks), min_slice});
  const int slice =
      std::min(static_cast<int>(std::bit_ceil(static_cast<unsigned>(wanted))), block_capacity);
  const int tile = std::min(slice / 256, max_packs_per_thread);
  return {.packs_per_thread = tile, .threads = slice / tile};
}

#if defined(GPUBENCH_CUDA)
ClusterSlice cluster_slice(const Problem& problem) {
  if (problem.per_multiprocessor <= 8192) {
    return {.packs = 1024, .threads = 256};
  }
  const int packs = problem.row.packs;
  for (const ClusterChoice& choice : problem.tuning.in_large_batches) {
    if (problem.per_multiprocessor > 65536 && packs > choice.above && packs <= choice.up_to) {
      return choice.slice;
    }
  }
  return problem.tuning.slice;
}

// None if another kernel is faster, or the row does not fit.
std::optional<ClusterPlan> cluster_plan(const Problem& problem) {
  const int packs = problem.row.packs;
  // A cluster runs within one GPC, so a few long rows would be limited by those GPCs' bandwidth.
  const bool too_few_clusters = problem.is_small() && packs > 16384;
  if (problem.suits_one_group(3072) || too_few_clusters || max_cluster_blocks() < 2) {
    return std::nullopt;
  }
  const ClusterSlice slice = cluster_slice(problem);
  const int blocks = std::clamp(divide_up(packs, slice.packs), 2, max_cluster_blocks());
  const std::size_t bytes =
      std::size_t{pack_bytes} * round_up(divide_up(packs, blocks), line_packs);
  const gpu::Limits& limits = gpu::limits();
  if (bytes + cluster_overhead_bytes > limits.shared_bytes_per_block) {
    return std::nullopt;
  }
  const bool three_fit =
      3 * (bytes + cluster_overhead_bytes) <= limits.shared_bytes_per_multiprocessor;
  return ClusterPlan{.blocks = blocks, .threads = three_fit ? slice.threads : 512};
}
#endif

}  // namespace

std::size_t scratch_bytes(Shape shape) {
  if (!has_elements(shape)) {
    return 0;
  }
  const int packs = static_cast<int>(shape.length) / Pack<float>::size + line_packs;
  const int slices = std::min(divide_up(packs, min_slice), max_slices);
  const std::int64_t words =
      packs > short_row ? shape.rows * PartialExchange::words_per_row(slices) : 1;
  return std::max(words * sizeof(PartialExchange::Word), top_k_scratch_bytes(shape));
}

template <class T>
void portable(const T* x, T* y, Shape shape, void* scratch, Stream stream) {
  if (!has_elements(shape)) {
    return;
  }
  const Problem problem(x, shape);
  const int full_blocks = divide_up(problem.row.packs, block_capacity);
  if (suits_staging(problem, shape)) {
    in_shared_memory(x, y, shape, stream);
  } else if (problem.suits_one_group(block_capacity)) {
    in_one_group(x, y, shape, group_packs_per_thread(problem), stream);
  } else if (full_blocks <= std::min(gpu::limits().multiprocessors, max_slices)) {
    in_blocks(x, y, shape, blocks_plan(problem), scratch, stream);
  } else {
    in_two_launches(x, y, shape, std::min(full_blocks, max_slices), scratch, stream);
  }
}

template <class T>
void tuned(const T* x, T* y, Shape shape, void* scratch, Stream stream) {
#if defined(GPUBENCH_CUDA)
  if (has_elements(shape)) {
    if (const auto plan = cluster_plan(Problem(x, shape))) {
      in_cluster(x, y, shape, *plan, stream);
      return;
    }
  }
#endif
  portable(x, y, shape, scratch, stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                        \
  template void portable(const T*, T*, Shape, void*, Stream); \
  template void tuned(const T*, T*, Shape, void*, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::softmax
