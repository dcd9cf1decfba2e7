// A pass of several sweeps takes a band of rows with margins, which shrink by a row with each
// sweep.
#include <algorithm>
#include <vector>

#include "kernels/jacobi/jacobi.hpp"

namespace gpubench::jacobi {
namespace {

constexpr int band_rows = 64;

// Returns the squared changes.
double sweep_row(const Pass& pass, const float* row, float* next) {
  double squares = 0;
  next[0] = row[0];
  next[pass.columns - 1] = row[pass.columns - 1];
  for (int x = 1; x < pass.columns - 1; ++x) {
    next[x] = mean_of(row[x + 1], row[x - 1], row[x + pass.pitch], row[x - pass.pitch]);
    const double change = next[x] - row[x];
    squares += change * change;
  }
  return squares;
}

void sweep_band(const Pass& pass, int depth, int begin, int rows, std::vector<float>& scratch) {
  const std::int64_t level_cells = (rows + 2 * depth) * pass.pitch;
  scratch.resize(depth > 1 ? 2 * level_cells : 0);
  const float* from = pass.in + begin * pass.pitch;
  for (int sweep = 0; sweep < depth; ++sweep) {
    const int margin = depth - 1 - sweep;
    float* const to = margin == 0 ? pass.out + begin * pass.pitch
                                  : &scratch[sweep % 2 * level_cells + depth * pass.pitch];
    for (int y = -margin; y < rows + margin; ++y) {
      const double squares = sweep_row(pass, from + y * pass.pitch, to + y * pass.pitch);
      pass.squares[sweep] += y >= 0 && y < rows ? squares : 0;
    }
    from = to;
  }
}

}  // namespace

void sweep_on_host(const Pass& pass, int depth) {
  std::vector<float> scratch;
  for (int begin = pass.begin; begin < pass.end; begin += band_rows) {
    sweep_band(pass, depth, begin, std::min(band_rows, pass.end - begin), scratch);
  }
  for (int y = pass.begin; y < pass.end; ++y) {
    const bool is_outer = y < pass.halo || y >= pass.rows - pass.halo;
    for (int x = 1; is_outer && x < pass.columns - 1; ++x) {
      store_copies(pass, y, x, pass.out[y * pass.pitch + x]);
    }
  }
}

}  // namespace gpubench::jacobi
