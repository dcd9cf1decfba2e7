// A thread owns four columns of a few rows, and has all its loads in flight at once. The rows above
// and below them belong to other blocks, so they come from L2: DRAM sees one read and one write.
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
  const int neighbour_offset = lane == 0 ? -1 : 4;
  const bool has_neighbour = (lane == 0 || lane == gpu::warp_size - 1) && is_inside &&
                             x + neighbour_offset >= 0 && x + neighbour_offset < pass.columns;
  gpu::wait_for_previous_kernel();
  gpu::let_next_kernel_begin();
  Four rows[Height + 2];
  float neighbours[Height + 2];
#pragma unroll
  for (int i = 0; i < Height + 2; ++i) {
    const float* const cells =
        pass.in + min(top - 1 + i, pass.end) * pass.pitch + (is_inside ? x : 0);
    rows[i] = Four::load(cells);
    neighbours[i] = has_neighbour && i > 0 && i <= Height ? cells[neighbour_offset] : 0;
  }
  const unsigned fixed = fixed_cells<4>(pass, x);
  float squares = 0;
#pragma unroll
  for (int i = 1; i <= Height; ++i) {
    const float left = left_of(rows[i]);
    const float right = right_of(rows[i]);
    if (is_inside && top - 1 + i < pass.end) {
      store(pass, top - 1 + i, x,
            apply_stencil(rows[i - 1], rows[i], rows[i + 1], lane == 0 ? neighbours[i] : left,
                          lane == gpu::warp_size - 1 ? neighbours[i] : right, fixed, squares));
    }
  }
  add_block_sum(squares, pass.squares);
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
