// Arithmetic that every launch function needs.
#pragma once

#include <algorithm>
#include <bit>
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

// The smallest valid team (see partial.hpp) that covers a row, up to a full block.
inline int team_size(RowExtent extent, int packs_per_thread) {
  const int threads = std::max({divide_up(extent.packs, packs_per_thread), extent.edges, 1});
  const int warp_size = gpu::limits().warp_size;
  return threads <= warp_size ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(threads)))
                              : std::min(round_up(threads, warp_size), max_block_threads);
}

// Teams within a warp share a block.
inline dim3 block_of_teams(int team) {
  constexpr int shared_block_threads = 256;
  const int teams = team <= gpu::limits().warp_size ? shared_block_threads / team : 1;
  return {static_cast<unsigned>(team), static_cast<unsigned>(teams)};
}

inline unsigned blocks_for_rows(Shape shape, dim3 block) {
  return static_cast<unsigned>(divide_up<std::int64_t>(shape.rows, block.y));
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
