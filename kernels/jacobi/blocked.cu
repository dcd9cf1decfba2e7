// Temporal blocking: several sweeps for one read and one write. A block walks down a strip of the
// grid, and keeps the last two rows of every sweep in registers; each row that it reads moves all
// sweeps on by a row. Cells near a strip's sides lack their neighbours, one more with each sweep,
// so strips overlap and the outer threads' results are dropped. For the same reason a walk starts
// some rows above its own. No block waits for another.
#include <algorithm>

#include <gpubench/gpu/words.hpp>

#include "kernels/jacobi/cells.hpp"
#include "kernels/jacobi/jacobi.hpp"

namespace gpubench::jacobi {
namespace {

constexpr int width = 4;  // cells to a thread
using Row = Cells<width>;

// Depth sweeps by blocks of Threads, of which Blocks fit a multiprocessor. The walk is unrolled by
// LoadAhead rows, which is also how far ahead it loads.
template <int Depth, int Threads, int LoadAhead, int Blocks>
struct Config {
  static constexpr int depth = Depth;
  static constexpr int threads = Threads;
  static constexpr int load_ahead = LoadAhead;
  static constexpr int blocks = Blocks;
  static constexpr int margin = Depth;  // cells dropped at each side
  static constexpr int kept = Threads * width - 2 * margin;
  static constexpr int warm_up_rows = divide_up(2 * Depth, LoadAhead) * LoadAhead;
  static_assert(Depth % width == 0);
};

// How threads pass the first and last cell of each sweep's newest row to their neighbours: through
// shared memory, four sweeps to an instruction. That takes half the instructions of shuffles, and
// lets a strip be wider than a warp. Two buffers take turns, so one barrier a row is enough.
template <class C>
class SideExchange {
 public:
  struct Sides {
    Row left[C::depth / width];
    Row right[C::depth / width];
  };

  __device__ void send(const Row (&rows)[C::depth]) {
    turn_ = C::threads - turn_;
#pragma unroll
    for (int group = 0; group < C::depth / width; ++group) {
      Row firsts;
      Row lasts;
#pragma unroll
      for (int i = 0; i < width; ++i) {
        firsts.values[i] = rows[group * width + i][0];
        lasts.values[i] = rows[group * width + i][width - 1];
      }
      *cells(group, 0, threadIdx.x) = gpu::same_bits<float4>(firsts);
      *cells(group, 1, threadIdx.x) = gpu::same_bits<float4>(lasts);
    }
  }

  // The block's outer threads get each other's cells, and their results are dropped.
  __device__ Sides receive() const {
    __syncthreads();
    Sides sides;
#pragma unroll
    for (int group = 0; group < C::depth / width; ++group) {
      sides.left[group] = gpu::same_bits<Row>(
          float4(*cells(group, 1, (threadIdx.x + C::threads - 1) % C::threads)));
      sides.right[group] =
          gpu::same_bits<Row>(float4(*cells(group, 0, (threadIdx.x + 1) % C::threads)));
    }
    return sides;
  }

 private:
  __device__ float4* cells(int group, int side, unsigned thread) const {
    __shared__ float4 buffers[C::depth / width][2][2 * C::threads];
    return &buffers[group][side][turn_ + thread];
  }

  int turn_ = 0;
};

// The last two rows that each sweep has been given, and its squared changes.
template <class C>
struct SweepPipeline {
  Row above[C::depth] = {};
  Row middle[C::depth] = {};
  float squares[C::depth] = {};
  SideExchange<C> exchange;

  __device__ SweepPipeline() { exchange.send(middle); }

  // Returns the last sweep's row, which lies `depth` above this one.
  __device__ Row advance(Row row, unsigned fixed) {
    const auto sides = exchange.receive();
#pragma unroll
    for (int s = 0; s < C::depth; ++s) {
      const Row next = apply_stencil(above[s], middle[s], row, sides.left[s / width][s % width],
                                     sides.right[s / width][s % width], fixed, squares[s]);
      above[s] = middle[s];
      middle[s] = row;
      row = next;
    }
    exchange.send(middle);
    return row;
  }

  __device__ void reset_squares() {
#pragma unroll
    for (float& sum : squares) {
      sum = 0;
    }
  }
};

// Threads outside the grid load column 0, and their results are dropped.
__device__ inline int loaded_column(const Pass& pass, int x) {
  return x >= 0 && x < pass.columns ? x : 0;
}

// Squared changes are summed while the last sweep is in the rows from `begin` to `end`. Earlier
// sweeps are further down then, so each counts a shifted range; over all walks, every row still
// counts once.
template <class C, bool TouchesBoundary>
__device__ void walk(const Pass& pass, int x, bool is_kept, int begin, int end,
                     SweepPipeline<C>& sweeps) {
  const unsigned fixed = TouchesBoundary ? fixed_cells<width>(pass, x) : 0;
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
    // All loads of a round go out together: waiting for one load also waits for later ones.
    Row inputs[C::load_ahead];
#pragma unroll
    for (int i = 0; i < C::load_ahead; ++i, from += pass.pitch) {
      inputs[i] = loaded[i];
      if (top + i + C::load_ahead < end) {
        loaded[i] = Row::load(from);
      }
    }
#pragma unroll
    for (int i = 0; i < C::load_ahead; ++i, to += pass.pitch) {
      if (i > 0 && top + i >= end) {
        return;
      }
      const Row row = sweeps.advance(inputs[i], fixed);
      if (is_kept && top >= begin) {
        *reinterpret_cast<Row*>(to) = row;
      }
    }
  }
}

// Copies finished rows to the neighbours' halos. Kept out of the walk, whose loop is compute-bound.
__device__ inline void copy_outer_rows(const Pass& pass, int x, int begin, int end) {
  for (int y = begin; y < end; ++y) {
    if (y >= pass.halo && y < pass.rows - pass.halo) {
      y = pass.rows - pass.halo - 1;
    } else {
      store_copies(pass, y, x, Row::load(pass.out + y * pass.pitch + x));
    }
  }
}

// How a strip's rows are cut into walks: `tall_walks` tall ones, then short ones.
struct Walks {
  int tall_walks;
  int tall;
  int short_height;

  __device__ int first_row(int walk) const {
    return min(walk, tall_walks) * tall + max(walk - tall_walks, 0) * short_height;
  }
};

template <class C>
__global__ void __launch_bounds__(C::threads, gpu::resident_blocks(C::blocks))
    sweep_strips(const Pass pass, Walks walks) {
  const int left = static_cast<int>(blockIdx.x) * C::kept;
  const auto walk_index = static_cast<int>(blockIdx.y);
  const int begin = pass.begin + walks.first_row(walk_index);
  const int x = left - C::margin + kernels::thread_index() * width;
  const bool is_kept = x >= left && x < min(left + C::kept, pass.columns);
  gpu::wait_for_previous_kernel();
  gpu::let_next_kernel_begin();
  const int end = min(pass.begin + walks.first_row(walk_index + 1), pass.end);
  SweepPipeline<C> sweeps;
  if (left == 0 || left + C::kept + C::margin >= pass.columns) {
    walk<C, true>(pass, x, is_kept, begin, end, sweeps);
  } else {
    walk<C, false>(pass, x, is_kept, begin, end, sweeps);
  }
  if (is_kept) {
    copy_outer_rows(pass, x, begin, end);
  }
  const int lane = gpu::own_lane();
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

// The rows per walk that take the fewest steps, counted over whole waves of blocks.
int walk_height(int rows, int strips, int warm_up_rows, int resident_blocks) {
  constexpr int max_height = 1536;  // taller walks would hardly repeat less
  int best = max_height;
  std::int64_t min_steps = INT64_MAX;
  const auto first = static_cast<int>(
      (std::int64_t{divide_up(rows, max_height)} * strips - 1) / resident_blocks + 1);
  for (int waves = first; waves < first + 4; ++waves) {
    const int height =
        divide_up(rows, static_cast<int>(std::int64_t{waves} * resident_blocks / strips));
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
  const int strips = divide_up(pass.columns, C::kept);
  const int rows = pass.end - pass.begin;
  const int resident = gpu::limits().multiprocessors * C::blocks;
  // Tall walks repeat the least, but end far apart. Short ones at the end keep the GPU full.
  constexpr int short_height = 144;
  const bool has_long_walks = std::int64_t{rows} * strips / resident > 720;
  const int tall_rows = has_long_walks ? rows - rows / 7 : rows;
  const int tall = walk_height(tall_rows, strips, C::warm_up_rows, resident);
  const Walks walks{divide_up(tall_rows, tall), tall, short_height};
  const int short_walks = divide_up(std::max(rows - walks.tall_walks * tall, 0), short_height);
  const dim3 grid(strips, walks.tall_walks + short_walks);
  gpu::launch_early(sweep_strips<C>, {grid, C::threads, 0, stream}, pass, walks);
}

}  // namespace

void sweep_blocked(const Pass& pass, int depth, Stream stream) {
  constexpr int wide_grid = 6000;  // wide strips overlap less, but leave more idle in the last
  // With a third row in flight, the registers of an MI300's SIMD would hold only one wave.
  constexpr int load_ahead = built_backend == Backend::hip ? 2 : 3;
  if (depth == pass_depths[0] && pass.columns >= wide_grid) {
    launch_strips<Config<pass_depths[0], 128, load_ahead, 2>>(pass, stream);
  } else if (depth == pass_depths[0]) {
    launch_strips<Config<pass_depths[0], 64, load_ahead, 4>>(pass, stream);
  } else if (depth == pass_depths[1]) {
    launch_strips<Config<pass_depths[1], 64, 4, 8>>(pass, stream);
  } else {
    sweep_streaming(pass, stream);
  }
}

}  // namespace gpubench::jacobi
