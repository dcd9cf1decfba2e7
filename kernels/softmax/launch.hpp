// What the launch functions share: the sizes of groups, blocks and grids.
#pragma once

#include <algorithm>
#include <cstdint>

#include <gpubench/detail/integers.hpp>
#include <gpubench/gpu/runtime.hpp>

#include "kernels/softmax/partial.hpp"
#include "kernels/softmax/row.hpp"
#include "kernels/softmax/shape.hpp"

// Calls the macro INSTANTIATE once for each element type.
#define GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE) \
  INSTANTIATE(float) INSTANTIATE(f16) INSTANTIATE(bf16)

namespace gpubench::softmax {

constexpr int round_up(int value, int step) {
  return divide_up(value, step) * step;
}

// The smallest thread group that covers a row, up to a full block.
inline int group_size_for_row(RowExtent extent, int packs_per_thread) {
  const int threads = std::max({divide_up(extent.packs, packs_per_thread), extent.edges, 1});
  return std::min(kernels::group_size_for(threads), max_block_threads);
}

inline dim3 block_of_groups(int group_size) {
  return kernels::block_of_groups(group_size, 256);
}

// Calls launch(first row, shape) as often as it takes to keep each grid within 2^31 threads, which
// both vendors accept. Without rows there is no call.
template <class Launch>
void for_each_grid(Shape shape, std::int64_t threads_per_row, Launch launch) {
  const std::int64_t max_rows = (std::int64_t{1} << 31) / threads_per_row;
  for (std::int64_t first = 0; first < shape.rows; first += max_rows) {
    launch(first, Shape{std::min(max_rows, shape.rows - first), shape.length});
    gpu::check_launch("launching a softmax kernel");
  }
}

}  // namespace gpubench::softmax
