// Each kernel against sweep_on_host, bit for bit.
#include <gpubench/detail/integers.hpp>
#include <gpubench/generators.hpp>

#include "kernels/jacobi/jacobi.hpp"
#include "tests/kernels/guarded.hpp"

namespace gpubench::jacobi {
namespace {

// The only rank's rows, between halos that hold its own last and first ones.
struct PeriodicGrid {
  int columns;
  int rows;
  int halo;

  std::int64_t pitch() const {
    return std::int64_t{divide_up(columns, row_alignment)} * row_alignment;
  }

  std::vector<float> random_cells() const {
    std::vector<float> cells((rows + 2 * halo) * pitch());
    for (std::int64_t i = 0; i < std::ssize(cells); ++i) {
      cells[i] = Uniform{{1}, -1, 1}(i % (rows * pitch()));
    }
    return cells;
  }

  Pass pass(const float* in, float* out, double* squares) const {
    return {.in = in + halo * pitch(),
            .out = out + halo * pitch(),
            .pitch = pitch(),
            .columns = columns,
            .rows = rows,
            .halo = halo,
            .begin = 0,
            .end = rows,
            .first_rows_to = out + (halo + rows) * pitch(),
            .last_rows_to = out,
            .squares = squares};
  }
};

class GpuSweeps : public ArraysTest {
 protected:
  void expect_right(PeriodicGrid grid, const auto& sweep) {
    const int depth = grid.halo;
    SCOPED_TRACE(testing::Message() << grid.columns << " by " << grid.rows << ", depth " << depth);
    const std::vector<float> cells = grid.random_cells();
    std::vector<float> expected = cells;
    std::vector<double> expected_squares(depth);
    sweep_on_host(grid.pass(cells.data(), expected.data(), expected_squares.data()), depth);

    float* const out = upload(cells);
    auto* const squares = zeros<double>(depth);
    sweep(grid.pass(upload(cells), out, squares), nullptr);
    const std::vector<float> actual = download(out, cells.size());
    const auto wrong = std::ranges::mismatch(actual, expected).in1 - actual.begin();
    EXPECT_EQ(wrong, std::ssize(actual))
        << "row " << wrong / grid.pitch() - depth << ", column " << wrong % grid.pitch();
    for (int i = 0; i < depth; ++i) {
      EXPECT_NEAR(download(squares + i, 1)[0], expected_squares[i], 1e-4 * expected_squares[i]);
    }
  }
};

TEST_F(GpuSweeps, OneAtATime) {
  for (const PeriodicGrid grid : {PeriodicGrid{3, 1, 1}, {257, 35, 1}, {1030, 6, 1}}) {
    expect_right(grid, sweep_plain);
    expect_right(grid, sweep_streaming);
  }
}

// The widest grid gets strips of several warps.
TEST_F(GpuSweeps, SeveralInOnePass) {
  for (const int depth : pass_depths) {
    for (const auto& [columns, rows] : {std::pair(3, 12), {257, 77}, {700, 25}, {6345, 14}}) {
      expect_right({columns, rows, depth},
                   [=](const Pass& pass, Stream stream) { sweep_blocked(pass, depth, stream); });
    }
  }
}

}  // namespace
}  // namespace gpubench::jacobi
