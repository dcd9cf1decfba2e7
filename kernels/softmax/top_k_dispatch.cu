// Which top-k kernel runs for which shape, and in what blocks.
#include <algorithm>
#include <bit>

#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/paths.hpp"
#include "kernels/softmax/posted_maxima.hpp"
#include "kernels/softmax/tuning.hpp"

namespace gpubench::softmax {
namespace {

// Limits on rows that several blocks share, which bound the scratch memory.
constexpr int min_shared_packs = 3072;
constexpr int max_shared_rows = 1024;
constexpr int max_warps_per_row = 2048;
constexpr int max_segments = 8192;

int power_of_two_up(int value) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(value)));
}

int power_of_two_down(int value) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(value)));
}

// The largest size from `least` to `most` at which all rows have a resident block, if there is one.
int threads_per_row(std::int64_t rows, int least, int most) {
  const gpu::Limits& limits = gpu::limits();
  const auto available = static_cast<int>(card_tuning().top_k.threads_per_multiprocessor /
                                          divide_up<std::int64_t>(rows, limits.multiprocessors));
  const int threads = std::max(std::min(available, most), least);
  return std::max(threads / limits.warp_size, 1) * limits.warp_size;
}

// The selecting block reads about k segments again, and should need `loads` for each thread.
int segment_packs_for(int packs, int k, int threads, int loads, int most_segments) {
  const auto to_get = [&](int segments) {
    return power_of_two_up(divide_up(packs - line_packs, segments));
  };
  const int wanted =
      std::min(power_of_two_down(loads * threads / k), to_get(card_tuning().top_k.min_segments));
  return std::max({wanted, to_get(most_segments), min_segment_packs});
}

// Up to `wanted`, but with `tiles` for each thread.
int blocks_per_row(int wanted, int packs, int threads, int tiles) {
  return std::min({wanted, divide_up(packs, threads * min_segment_packs * tiles),
                   max_warps_per_row * gpu::limits().warp_size / threads});
}

// Every row is shared, as there are too few for the multiprocessors.
SegmentsPlan plan_for_few_rows(int rows, int packs, int k) {
  const TopKTuning& tuning = card_tuning().top_k;
  const bool is_light = packs <= tuning.max_packs_for_half_blocks ||
                        (rows < tuning.very_few_rows && k <= tuning.small_k);
  const int threads = is_light ? max_top_k_threads / 2 : max_top_k_threads;
  // A short read ends sooner on a half-filled GPU, as fewer warps have to report.
  const int to_fill =
      tuning.threads_per_multiprocessor / (packs <= tuning.max_packs_for_half_gpu ? 2 : 1);
  const int wanted = gpu::limits().multiprocessors * to_fill / threads / rows;
  return {.threads = threads,
          .segment_packs = segment_packs_for(packs, k, threads, 4, max_segments),
          .shared_rows = rows,
          .blocks = blocks_per_row(wanted, packs, threads, 1)};
}

// A block for each row. Only the rows of a last wave that would leave the GPU half empty are
// shared.
SegmentsPlan plan_for_many_rows(std::int64_t rows, int packs, int k) {
  const TopKTuning& tuning = card_tuning().top_k;
  // Each warp has a fixed cost, so a short row gets few; but a large k gives them all work.
  const bool is_short = packs <= tuning.max_packs_for_64 && k <= 2 * tuning.small_k;
  const int least = packs <= tuning.max_packs_for_32
                        ? 32
                        : (is_short ? 64 : (packs <= tuning.max_packs_for_128 ? 128 : 256));
  const int most = std::clamp(power_of_two_up(packs / min_segment_packs), 128, max_top_k_threads);
  const int threads = threads_per_row(rows, least, most);
  // The maxima take their shared memory from L1, which the loads in flight need.
  const int most_segments = std::min(32 * threads, max_segments / 2);
  SegmentsPlan plan{threads, segment_packs_for(packs, k, threads, 2, most_segments)};

  const int multiprocessors = gpu::limits().multiprocessors;
  const int resident = multiprocessors * (tuning.threads_per_multiprocessor / threads);
  const int wave = rows <= resident ? multiprocessors : resident;
  const auto left = static_cast<int>(rows % wave);
  const bool is_uneven = rows > resident || rows / multiprocessors < 4;
  if (is_uneven && packs > min_shared_packs && left > 0 &&
      left <= std::min(wave / 2, max_shared_rows)) {
    plan.blocks = blocks_per_row(wave / left, packs, threads, 4);
    plan.shared_rows = plan.blocks > 1 ? left : 0;
  }
  return plan;
}

SegmentsPlan segments_plan(std::int64_t rows, int packs, int k) {
  const TopKTuning& tuning = card_tuning().top_k;
  const bool is_long =
      packs > (rows < tuning.few_rows ? min_shared_packs : tuning.min_shared_packs_of_more);
  return is_long && 2 * rows <= gpu::limits().multiprocessors
             ? plan_for_few_rows(static_cast<int>(rows), packs, k)
             : plan_for_many_rows(rows, packs, k);
}

template <class T>
void launch_top_k(const T* x, const T* softmax, TopK top, Shape shape, void* scratch,
                  Stream stream) {
  const auto length = static_cast<int>(shape.length);
  const bool is_short = length <= card_tuning().top_k.max_short_length;
  if (!is_short && length / (Pack<T>::size * min_segment_packs) >= 2 * top.k) {
    const SegmentsPlan plan = segments_plan(shape.rows, row_extent(x, shape).packs, top.k);
    top_k_by_segments(x, softmax, top, shape, plan, scratch, stream);
  } else {
    const int threads = threads_per_row(shape.rows, is_short ? 32 : 128,
                                        std::clamp(power_of_two_up(length), 128, 256));
    top_k_in_shared_memory(x, softmax, top, shape, threads, stream);
  }
}

}  // namespace

std::size_t top_k_scratch_bytes(Shape shape) {
  const int packs = static_cast<int>(shape.length) / Pack<float>::size + line_packs;
  if (packs <= min_shared_packs) {
    return 0;
  }
  constexpr int min_warp_size = 32;
  const int threads = divide_up(packs, min_segment_packs) + max_top_k_threads;
  const int warps = std::min(threads / min_warp_size, max_warps_per_row);
  const int segments = std::min(divide_up(packs, min_segment_packs), max_segments + line_packs);
  const std::int64_t rows = std::min<std::int64_t>(shape.rows, max_shared_rows);
  return (rows * PostedMaxima::packs_per_row(warps, segments) + 1) * pack_bytes;
}

template <class T>
void top_k_fused(const T* x, TopK top, Shape shape, void* scratch, Stream stream) {
  check_k(top.k, shape);
  if (has_elements(shape)) {
    launch_top_k<T>(x, nullptr, top, shape, scratch, stream);
  }
}

template <class T>
void top_k_unfused(const T* x, T* y, TopK top, Shape shape, void* scratch, Stream stream) {
  check_k(top.k, shape);
  if (has_elements(shape)) {
    tuned(x, y, shape, scratch, stream);
    launch_top_k<T>(x, y, top, shape, scratch, stream);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                             \
  template void top_k_fused(const T*, TopK, Shape, void*, Stream); \
  template void top_k_unfused(const T*, T*, TopK, Shape, void*, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::softmax
