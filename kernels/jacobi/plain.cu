// As in NVIDIA's examples: a thread for each cell, in blocks of 32 by 32.
#include "kernels/jacobi/cells.hpp"
#include "kernels/jacobi/jacobi.hpp"

namespace gpubench::jacobi {
namespace {

constexpr int block_side = 32;

__global__ void __launch_bounds__(block_side* block_side) sweep_cells(const Pass pass) {
  const auto x = static_cast<int>(blockIdx.x * block_side + threadIdx.x) + 1;
  const auto y = static_cast<int>(blockIdx.y * block_side + threadIdx.y) + pass.begin;
  float change = 0;
  if (y < pass.end && x < pass.columns - 1) {
    const float* const cell = pass.in + y * pass.pitch + x;
    const float mean = mean_of(cell[1], cell[-1], cell[pass.pitch], cell[-pass.pitch]);
    change = mean - *cell;
    store(pass, y, x, mean);
  }
  add_block_sum(change * change, pass.squares);
}

}  // namespace

void sweep_plain(const Pass& pass, Stream stream) {
  const dim3 grid(divide_up(pass.columns - 2, block_side),
                  divide_up(pass.end - pass.begin, block_side));
  gpu::launch(sweep_cells, {grid, dim3(block_side, block_side), 0, stream}, pass);
  gpu::check_launch("launching a sweep");
}

}  // namespace gpubench::jacobi
