// A thread owns four columns of a few rows, and has all its loads in flight at once. The rows above
// and below them are other blocks' own, so they come from L2: DRAM sees one read and one write.
#include "kernels/jacobi/cells.hpp"
#include "kernels/jacobi/jacobi.hpp"

namespace gpubench::jacobi {
namespace {

template <int Height, int Threads>
__global__ void __launch_bounds__(Threads) sweep_tiles(const Pass pass) {
  using Four = Cells<4>;
  const auto x = static_cast<int>(blockIdx.x * Threads + threadIdx.x) * 4;
  const int top = static_cast<int>(blockIdx.y) * Height + pass.begin;
  const int lane = static_cast<int>(threadIdx.x) % gpu::warp_size;
  const bool is_inside = x < pass.columns;
  // A warp's outer lanes fetch the cells beside it.
  const int beside = lane == 0 ? -1 : 4;
  const bool has_beside = (lane == 0 || lane == gpu::warp_size - 1) && is_inside &&
                          x + beside >= 0 && x + beside < pass.columns;
  gpu::wait_for_previous_kernel();
  gpu::let_next_kernel_begin();
  Four rows[Height + 2];
  float besides[Height + 2];
#pragma unroll
  for (int i = 0; i < Height + 2; ++i) {
    const float* const own =
        pass.in + min(top - 1 + i, pass.end) * pass.pitch + (is_inside ? x : 0);
    rows[i] = Four::at(own);
    besides[i] = has_beside && i > 0 && i <= Height ? own[beside] : 0;
  }
  const unsigned fixed = fixed_cells<4>(pass, x);
  float squares = 0;
#pragma unroll
  for (int i = 1; i <= Height; ++i) {
    const float left = rows[i].left_lanes();
    const float right = rows[i].right_lanes();
    if (is_inside && top - 1 + i < pass.end) {
      store(pass, top - 1 + i, x,
            swept(rows[i - 1], rows[i], rows[i + 1], lane == 0 ? besides[i] : left,
                  lane == gpu::warp_size - 1 ? besides[i] : right, fixed, squares));
    }
  }
  add_block_total(squares, pass.squares);
}

template <int Height, int Threads>
void launch_tiles(const Pass& pass, Stream stream) {
  const dim3 grid(divide_up(pass.columns, 4 * Threads), divide_up(pass.end - pass.begin, Height));
  gpu::launch_early(sweep_tiles<Height, Threads>, {grid, Threads, 0, stream}, pass);
}

}  // namespace

void sweep_streaming(const Pass& pass, Stream stream) {
  launch_tiles<4, 256>(pass, stream);
}

}  // namespace gpubench::jacobi
