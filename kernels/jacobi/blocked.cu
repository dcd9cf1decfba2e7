// Temporal blocking: several sweeps for one read and one write. A warp walks down a strip of the
// grid, and keeps the last two rows of every sweep in registers; each row that it reads moves all
// sweeps on by a row. Cells near a strip's sides lack their neighbours, one more with each sweep,
// so strips overlap and the outer lanes' results are dropped. For the same reason a walk starts
// some rows above its own. No warp waits for another.
#include <algorithm>

#include <gpubench/gpu/words.hpp>

#include "kernels/jacobi/cells.hpp"
#include "kernels/jacobi/jacobi.hpp"

namespace gpubench::jacobi {
namespace {

constexpr int block_threads = 128;

// Depth sweeps, with Width cells to a lane and Blocks blocks to a multiprocessor. The walk is
// unrolled by LoadAhead rows, which is also how far ahead it loads. It prefetches into L2 the row
// that is PrefetchAhead beyond those.
template <int Depth, int Width, int LoadAhead, int Blocks, int PrefetchAhead>
struct Config {
  static constexpr int depth = Depth;
  static constexpr int width = Width;
  static constexpr int load_ahead = LoadAhead;
  static constexpr int blocks = Blocks;
  static constexpr int prefetch_ahead = PrefetchAhead;
  static constexpr int margin = divide_up(Depth, 4) * 4;  // cells dropped at each side
  static constexpr int warm_up_rows = divide_up(2 * Depth, LoadAhead) * LoadAhead;
};

// The last two rows that each sweep has been given, and its squared changes.
template <class C>
struct SweepPipeline {
  using Row = Cells<C::width>;

  Row above[C::depth] = {};
  Row middle[C::depth] = {};
  float squares[C::depth] = {};

  // Returns the last sweep's row, which lies `depth` above this one.
  __device__ Row advance(Row row, unsigned fixed) {
#pragma unroll
    for (int s = 0; s < C::depth; ++s) {
      const Row next = apply_stencil(above[s], middle[s], row, left_of(middle[s]),
                                     right_of(middle[s]), fixed, squares[s]);
      above[s] = middle[s];
      middle[s] = row;
      row = next;
    }
    return row;
  }

  __device__ void reset_squares() {
#pragma unroll
    for (float& sum : squares) {
      sum = 0;
    }
  }
};

// Lanes outside the grid load column 0, and their results are dropped.
__device__ inline int loaded_column(const Pass& pass, int x) {
  return x >= 0 && x < pass.columns ? x : 0;
}

// Squared changes are summed while the last sweep is in the rows from `begin` to `end`. Earlier
// sweeps are further down then, so each counts a shifted range; over all walks, every row still
// counts once.
template <class C, bool TouchesBoundary>
__device__ void walk(const Pass& pass, int x, bool is_kept, int begin, int end,
                     SweepPipeline<C>& sweeps) {
  using Row = Cells<C::width>;
  const unsigned fixed = TouchesBoundary ? fixed_cells<C::width>(pass, x) : 0;
  const int first = begin - C::warm_up_rows;
  const float* from = pass.in + (first + C::depth) * pass.pitch + loaded_column(pass, x);
  float* to = pass.out + first * pass.pitch + x;
  Row loaded[C::load_ahead] = {};
#pragma unroll
  for (int i = 0; i < C::load_ahead; ++i, from += pass.pitch) {
    if (i >= C::warm_up_rows - 2 * C::depth) {
      loaded[i] = Row::load(from);
    }
  }
#pragma unroll 1
  for (int top = first; top < end; top += C::load_ahead) {
    if (top == begin) {
      sweeps.reset_squares();
    }
#pragma unroll
    for (int i = 0; i < C::load_ahead; ++i, from += pass.pitch, to += pass.pitch) {
      if (i > 0 && top + i >= end) {
        return;
      }
      const Row input = loaded[i];
      if (top + i + C::load_ahead < end) {
        loaded[i] = Row::load(from);
      }
      if (C::prefetch_ahead > 0 && top + i + C::load_ahead + C::prefetch_ahead < end) {
        gpu::prefetch(from + C::prefetch_ahead * pass.pitch);
      }
      const Row row = sweeps.advance(input, fixed);
      if (is_kept && top >= begin) {
        *reinterpret_cast<Row*>(to) = row;
      }
    }
  }
}

// Copies finished rows to the neighbours' halos. Kept out of the walk, whose loop is compute-bound.
template <class Row>
__device__ void copy_outer_rows(const Pass& pass, int x, int begin, int end) {
  for (int y = begin; y < end; ++y) {
    if (y >= pass.halo && y < pass.rows - pass.halo) {
      y = pass.rows - pass.halo - 1;
    } else {
      store_copies(pass, y, x, Row::load(pass.out + y * pass.pitch + x));
    }
  }
}

template <class C>
constexpr int kept_cells(int warp_size) {
  return warp_size * C::width - 2 * divide_up(C::margin, C::width) * C::width;
}

template <class C>
__global__ void __launch_bounds__(block_threads, gpu::resident_blocks(C::blocks))
    sweep_strips(const Pass pass, int strips, int height) {
  constexpr int kept = kept_cells<C>(gpu::warp_size);
  constexpr int margin = (gpu::warp_size * C::width - kept) / 2;
  // Through a shuffle, so that the compiler knows all lanes to take the same branches.
  const int warp = gpu::shuffle(static_cast<int>(blockIdx.x * (block_threads / gpu::warp_size) +
                                                 threadIdx.x / gpu::warp_size),
                                0);
  const int lane = static_cast<int>(threadIdx.x) % gpu::warp_size;
  const int left = warp % strips * kept;
  const int begin = pass.begin + warp / strips * height;
  const int x = left - margin + lane * C::width;
  const bool is_kept = x >= left && x < min(left + kept, pass.columns);
  gpu::wait_for_previous_kernel();
  gpu::let_next_kernel_begin();
  if (begin >= pass.end) {
    return;
  }
  const int end = min(begin + height, pass.end);
  SweepPipeline<C> sweeps;
  if (left == 0 || left + kept + margin >= pass.columns) {
    walk<C, true>(pass, x, is_kept, begin, end, sweeps);
  } else {
    walk<C, false>(pass, x, is_kept, begin, end, sweeps);
  }
  if (is_kept) {
    copy_outer_rows<Cells<C::width>>(pass, x, begin, end);
  }
  float lane_sum = 0;
#pragma unroll
  for (int s = 0; s < C::depth; ++s) {
    const float total = kernels::Sum<float>::warp_reduce(is_kept ? sweeps.squares[s] : 0);
    lane_sum = lane == s ? total : lane_sum;
  }
  if (lane < C::depth) {
    add_atomically(pass.squares + lane, lane_sum);
  }
}

// The rows per walk that take the fewest steps, counted over whole waves of warps.
int walk_height(int rows, int strips, int warm_up_rows, int resident_warps) {
  constexpr int max_height = 512;  // taller walks measure slower, though they repeat less
  int best = max_height;
  std::int64_t min_steps = INT64_MAX;
  const auto first = static_cast<int>(
      (std::int64_t{divide_up(rows, max_height)} * strips - 1) / resident_warps + 1);
  for (int waves = first; waves < first + 4; ++waves) {
    const int height =
        divide_up(rows, static_cast<int>(std::int64_t{waves} * resident_warps / strips));
    if (const std::int64_t steps = std::int64_t{waves} * (height + warm_up_rows);
        steps < min_steps) {
      min_steps = steps;
      best = height;
    }
  }
  return best;
}

template <class C>
void launch_strips(const Pass& pass, Stream stream) {
  const gpu::Limits& limits = gpu::limits();
  const int warps_per_block = block_threads / limits.warp_size;
  const int strips = divide_up(pass.columns, kept_cells<C>(limits.warp_size));
  const int rows = pass.end - pass.begin;
  const int height = walk_height(rows, strips, C::warm_up_rows,
                                 limits.multiprocessors * C::blocks * warps_per_block);
  const unsigned blocks = divide_up(divide_up(rows, height) * strips, warps_per_block);
  gpu::launch_early(sweep_strips<C>, {blocks, block_threads, 0, stream}, pass, strips, height);
}

}  // namespace

void sweep_blocked(const Pass& pass, int depth, Stream stream) {
  if (depth == pass_depths[0]) {
    launch_strips<Config<pass_depths[0], 4, 3, 2, 8>>(pass, stream);
  } else if (depth == pass_depths[1]) {
    launch_strips<Config<pass_depths[1], 4, 4, 4, 0>>(pass, stream);
  } else {
    sweep_streaming(pass, stream);
  }
}

}  // namespace gpubench::jacobi
