// A rank's rows of the grid, and one pass over them.
#pragma once

#include <cstdint>

#include <gpubench/backend.hpp>

namespace gpubench::jacobi {

// Rows are padded to a multiple of this many cells, and begin on such a boundary.
inline constexpr int row_alignment = 8;

// The most sweeps that one pass over the grid makes.
inline constexpr int deepest_pass = 12;

// `in` and `out` point at the first owned row. The halos lie before it and after the last.
struct Pass {
  const float* in;
  float* out;
  std::int64_t pitch;
  int columns;  // the first and the last keep their values
  int rows;
  int halo;  // rows on each side, at least the pass's depth and at most `rows`

  // The owned rows to compute.
  int begin;
  int end;

  // Where the first and the last `halo` rows go as well, if anywhere: the neighbours' halos.
  float* first_rows_to;
  float* last_rows_to;

  // One for each sweep: its squared changes are added here. A pass of several sweeps may count a
  // shifted range of rows, so only the sum over all rows of all ranks has a meaning.
  double* squares;
};

// The stencil. The order is fixed and nothing is fused, so that every kernel gives the same bits.
GPUBENCH_HOST_DEVICE inline float mean_of(float right, float left, float below, float above) {
#if defined(__CUDA_ARCH__)
  return __fmul_rn(0.25F, right + left + below + above);
#else
#if defined(__clang__)
#pragma clang fp contract(off)
#endif
  return 0.25F * (right + left + below + above);
#endif
}

// Stores cells of row y in the neighbours' halos, if y is among the first or last `halo` rows.
template <class Cells>
GPUBENCH_HOST_DEVICE void store_copies(const Pass& pass, int y, int x, const Cells& cells) {
  const auto put = [&](float* rows, int row) {
    *reinterpret_cast<Cells*>(rows + row * pass.pitch + x) = cells;
  };

  if (y < pass.halo && pass.first_rows_to != nullptr) {
    put(pass.first_rows_to, y);
  }
  if (y >= pass.rows - pass.halo && pass.last_rows_to != nullptr) {
    put(pass.last_rows_to, y - (pass.rows - pass.halo));
  }
}

template <class Cells>
GPUBENCH_HOST_DEVICE void store(const Pass& pass, int y, int x, const Cells& cells) {
  *reinterpret_cast<Cells*>(pass.out + y * pass.pitch + x) = cells;
  store_copies(pass, y, x, cells);
}

}  // namespace gpubench::jacobi
