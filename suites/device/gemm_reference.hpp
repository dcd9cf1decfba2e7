// A matrix product in double precision, for the check. It shares nothing with the vendor's.
#pragma once

#include <gpubench/parallel.hpp>

namespace gpubench {

// Two n by n column-major matrices.
template <class T>
struct Factors {
  Buffer<T> a;
  Buffer<T> b;
  std::int64_t n;
  bool a_is_transposed;

  GPUBENCH_HOST_DEVICE double a_at(std::int64_t row, std::int64_t k) const {
    return row < n && k < n ? convert<double>(a[a_is_transposed ? row * n + k : k * n + row]) : 0;
  }
  GPUBENCH_HOST_DEVICE double b_at(std::int64_t k, std::int64_t column) const {
    return column < n && k < n ? convert<double>(b[column * n + k]) : 0;
  }
};

#if defined(GPUBENCH_COMPILES_KERNELS)
namespace product_tiles {

// A block of 16 by 16 threads owns a tile, and each thread every 16th of its rows and columns.
constexpr int side = 16;
constexpr int rows_per_thread = 8;
constexpr int columns_per_thread = 4;
constexpr int rows = side * rows_per_thread;
constexpr int columns = side * columns_per_thread;

template <class T>
__global__ void __launch_bounds__(side* side)
    multiply(Factors<T> factors, std::int64_t first_column, Buffer<double> panel) {
  __shared__ double a[side][rows + 1];  // the extra element avoids bank conflicts
  __shared__ double b[side][columns + 1];
  const int x = static_cast<int>(threadIdx.x) % side;
  const int y = static_cast<int>(threadIdx.x) / side;
  const std::int64_t row = std::int64_t{blockIdx.x} * rows;
  const std::int64_t column = std::int64_t{blockIdx.y} * columns;
  // Neighbouring threads load neighbouring elements.
  const int a_row = factors.a_is_transposed ? y : x;
  const int a_k = factors.a_is_transposed ? x : y;
  double sums[columns_per_thread][rows_per_thread] = {};
  for (std::int64_t k = 0; k < factors.n; k += side) {
    for (int i = a_row; i < rows; i += side) {
      a[a_k][i] = factors.a_at(row + i, k + a_k);
    }
    for (int j = y; j < columns; j += side) {
      b[x][j] = factors.b_at(k + x, first_column + column + j);
    }
    __syncthreads();
    for (int step = 0; step < side; ++step) {
      for (int j = 0; j < columns_per_thread; ++j) {
        for (int i = 0; i < rows_per_thread; ++i) {
          sums[j][i] += a[step][x + i * side] * b[step][y + j * side];
        }
      }
    }
    __syncthreads();
  }
  for (int j = 0; j < columns_per_thread; ++j) {
    for (int i = 0; i < rows_per_thread; ++i) {
      const std::int64_t own_row = row + x + std::int64_t{i} * side;
      const std::int64_t index = (column + y + std::int64_t{j} * side) * factors.n + own_row;
      if (own_row < factors.n && index < panel.size()) {
        panel[index] = sums[j][i];
      }
    }
  }
}

}  // namespace product_tiles

// Fills `panel` with whole columns of the product, from `first_column` on.
template <class T>
void multiply_exactly(Place place, const Factors<T>& factors, std::int64_t first_column,
                      Buffer<double> panel) {
  using namespace product_tiles;
  const dim3 grid((factors.n + rows - 1) / rows,
                  (panel.size() / factors.n + columns - 1) / columns);
  multiply<<<grid, side * side, 0, place.stream>>>(factors, first_column, panel);
  gpu::check_launch("launching the reference product");
}
#endif

}  // namespace gpubench
