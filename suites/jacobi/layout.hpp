// How the rows are split over a ring of ranks, and where they lie in a rank's memory.
#pragma once

#include <algorithm>

#include <gpubench/detail/integers.hpp>

#include "kernels/jacobi/jacobi.hpp"
#include "suites/jacobi/problem.hpp"

namespace gpubench::jacobi {

// The first rows go up, into the lower halo of the rank above; the last rows go down.
enum class Direction { up, down };
inline constexpr std::array directions{Direction::up, Direction::down};

constexpr Direction opposite(Direction direction) {
  return direction == Direction::up ? Direction::down : Direction::up;
}

template <class T>
struct PerDirection {
  T up;
  T down;

  T& operator[](Direction direction) { return direction == Direction::up ? up : down; }
  const T& operator[](Direction direction) const { return direction == Direction::up ? up : down; }
};

struct Rows {
  int begin;
  int end;
};

class Layout {
 public:
  // The rows that go up and those that go down never overlap, so a rank needs two halos' worth.
  Layout(const Problem& problem, Kernel kernel, int ranks)
      : all_rows_(problem.rows()),
        ranks_(ranks),
        halo_(kernel == Kernel::blocked ? deepest_within(std::max(1, all_rows_ / ranks / 2)) : 1),
        pitch_(std::int64_t{divide_up(problem.nx, row_alignment)} * row_alignment) {}

  int ranks() const { return ranks_; }
  int halo() const { return halo_; }
  std::int64_t pitch() const { return pitch_; }
  std::size_t halo_bytes() const { return halo_ * pitch_ * sizeof(float); }

  // The last ranks get the extra rows.
  int first_row(int rank) const {
    return rank * (all_rows_ / ranks_) + std::max(0, rank - (ranks_ - all_rows_ % ranks_));
  }
  int rows(int rank) const { return first_row(rank + 1) - first_row(rank); }
  int neighbour(int rank, Direction direction) const {
    return (rank + (direction == Direction::up ? ranks_ - 1 : 1)) % ranks_;
  }

  // Of a rank's two grids with their halos; the same on all ranks, as a symmetric heap needs.
  std::int64_t cells() const { return 2 * grid_cells(); }
  std::int64_t grid_cells() const { return (rows(ranks_ - 1) + 2 * halo_) * pitch_; }

  // Offsets within those cells.
  std::int64_t row_offset(int grid, int row) const {
    return grid * grid_cells() + (halo_ + row) * pitch_;
  }
  std::int64_t receive_offset(int rank, int grid, Direction direction) const {
    return row_offset(grid, direction == Direction::up ? rows(rank) : -halo_);
  }

 private:
  int all_rows_;
  int ranks_;
  int halo_;
  std::int64_t pitch_;
};

}  // namespace gpubench::jacobi
