// What the Jacobi kernels share: the stencil on the consecutive cells of a row that one lane holds,
// and the sum of the squared changes.
#pragma once

#include <gpubench/detail/integers.hpp>
#include <gpubench/gpu/launch.hpp>

#include "kernels/common/block_reduce.hpp"
#include "kernels/common/pack.hpp"
#include "kernels/jacobi/pass.hpp"

namespace gpubench::jacobi {

template <int Width>
using Cells = kernels::Floats<Width, kernels::pack_bytes>;

// The cells to the left and right of this lane's, from the neighbouring lanes. They wrap around the
// warp.
template <int Width>
__device__ float left_of(const Cells<Width>& cells) {
  return gpu::shuffle(cells[Width - 1],
                      static_cast<int>(threadIdx.x + gpu::warp_size - 1) % gpu::warp_size);
}

template <int Width>
__device__ float right_of(const Cells<Width>& cells) {
  return gpu::shuffle(cells[0], static_cast<int>(threadIdx.x + 1) % gpu::warp_size);
}

// Bit i is set if cell x + i keeps its value: it is on the boundary, or outside the grid.
template <int Width>
__device__ unsigned fixed_cells(const Pass& pass, int x) {
  unsigned fixed = 0;
#pragma unroll
  for (int i = 0; i < Width; ++i) {
    fixed |= x + i < 1 || x + i >= pass.columns - 1 ? 1U << i : 0;
  }
  return fixed;
}

// Returns `middle` after one sweep, and adds its squared changes to `squares`.
template <int Width>
__device__ Cells<Width> apply_stencil(const Cells<Width>& above, const Cells<Width>& middle,
                                      const Cells<Width>& below, float left, float right,
                                      unsigned fixed, float& squares) {
  Cells<Width> next;
#pragma unroll
  for (int i = 0; i < Width; ++i) {
    const float mean = mean_of(i + 1 < Width ? middle[i + 1] : right, i > 0 ? middle[i - 1] : left,
                               below[i], above[i]);
    next.values[i] = (fixed >> i & 1) != 0 ? middle[i] : mean;
    const float change = next[i] - middle[i];
    squares = fmaf(change, change, squares);
  }
  return next;
}

// HIP's atomicAdd may be a compare-and-swap loop, which is slow when all blocks contend for a word.
__device__ inline void add_atomically(double* total, double value) {
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
  unsafeAtomicAdd(total, value);  // safe in hipMalloc's memory
#elif defined(GPUBENCH_HIP)
  while (value != 0) {
    value = atomicExch(total, atomicExch(total, 0.0) + value);
  }
#else
  atomicAdd(total, value);
#endif
}

// Sums `value` over a block of one or two dimensions, and adds that to `total` atomically.
__device__ inline void add_block_sum(float value, double* total) {
  using Sum = kernels::Sum<float>;
  __shared__ kernels::BlockReduce<Sum> reduce;
  const unsigned thread = kernels::flat_thread_index();
  reduce.reduce_warps(value, thread);
  if (thread < gpu::warp_size) {
    const unsigned warps = blockDim.x * blockDim.y / gpu::warp_size;
    const float sum = Sum::warp_reduce(thread < warps ? reduce.warp_result(thread) : 0);
    if (thread == 0) {
      add_atomically(total, sum);
    }
  }
}

}  // namespace gpubench::jacobi
