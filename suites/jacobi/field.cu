#include <cstring>
#include <numeric>

#include <gpubench/verify.hpp>

#include "suites/jacobi/field.hpp"

namespace gpubench::jacobi {
namespace {

template <class T>
std::vector<T> on_host(Place place, Buffer<T> buffer) {
  std::vector<T> values(buffer.size());
  copy_and_wait(place, values.data(), buffer.data(), buffer.bytes());
  return values;
}

struct CellHash {
  const float* field;
  std::int64_t pitch;

  GPUBENCH_HOST_DEVICE std::uint64_t operator()(std::int64_t row, std::int64_t x) const {
    std::uint32_t bits = 0;
    memcpy(&bits, field + row * pitch + x, sizeof bits);
    return RandomBits{bits}(x);
  }
};

struct InitialCell {
  InitialField initial;
  std::int64_t pitch;
  int first_row;

  GPUBENCH_HOST_DEVICE float operator()(std::int64_t i) const {
    return initial(first_row + i / pitch, i % pitch);
  }
};

// Writes the cell, and returns the square of its change.
struct NextCell {
  Problem problem;
  const float* old;
  float* next;

  GPUBENCH_HOST_DEVICE double operator()(std::int64_t row, std::int64_t x) const {
    const std::int64_t nx = problem.nx;
    const std::int64_t below = row + 1 == problem.rows() ? 0 : row + 1;
    const std::int64_t above = row == 0 ? problem.rows() - 1 : row - 1;
    const std::int64_t i = row * nx + x;
    const bool is_fixed = x == 0 || x == nx - 1;
    const float value =
        is_fixed ? old[i]
                 : (old[i + 1] + old[i - 1] + old[below * nx + x] + old[above * nx + x]) / 4;
    const double change = static_cast<double>(value) - old[i];
    next[i] = value;
    return change * change;
  }
};

template <class T>
Findings compare(std::vector<T> got, std::vector<T> expected, Tolerance tolerance = {}) {
  const Buffer<T> common(got.data(), std::min(std::ssize(got), std::ssize(expected)));
  return verify(Place{}, common, detail::ElementOf<T>{{expected.data(), common.size()}}, tolerance);
}

}  // namespace

void fill_initial(Place place, const InitialField& initial, Buffer<float> cells, std::int64_t pitch,
                  int first_row) {
  fill(place, cells, InitialCell{initial, pitch, first_row});
}

std::vector<std::uint64_t> row_hashes(Place place, const float* field, std::int64_t pitch, int rows,
                                      int columns) {
  const Temporary<std::uint64_t> hashes(place, rows);
  fold_rows(place, hashes.buffer(), columns, std::uint64_t{0}, CellHash{field, pitch}, Sum{});
  return on_host(place, hashes.buffer());
}

Solution reference_solution(Place place, const InitialField& initial,
                            const std::function<void()>& on_progress) {
  const Problem& problem = initial.problem;
  const std::int64_t cells = std::int64_t{problem.rows()} * problem.nx;
  const Temporary<float> grids(place, 2 * cells);
  const Temporary<double> squares(place, problem.rows());
  float* old = grids.buffer().data();
  float* next = old + cells;
  fill_initial(place, initial, {old, cells}, problem.nx, 0);
  std::vector<double> norms;
  do {
    if (norms.size() % 100 == 0) {
      on_progress();
    }
    fold_rows(place, squares.buffer(), problem.nx, 0.0, NextCell{problem, old, next}, Sum{});
    const std::vector<double> of_rows = on_host(place, squares.buffer());
    norms.push_back(std::sqrt(std::accumulate(of_rows.begin(), of_rows.end(), 0.0)));
    std::swap(old, next);
  } while (std::ssize(norms) < problem.max_iterations &&
           !problem.stops_at(std::ssize(norms) - 1, norms.back()));
  return {row_hashes(place, old, problem.nx, problem.rows(), problem.nx), norms};
}

Findings compare_counts(const Solution& got, const Solution& expected) {
  return compare(std::vector{std::ssize(got.norms), std::ssize(got.row_hashes)},
                 {std::ssize(expected.norms), std::ssize(expected.row_hashes)});
}

Findings compare_rows(const Solution& got, const Solution& expected) {
  return compare(got.row_hashes, expected.row_hashes);
}

// The kernels square in float, where a change below 1e-19 is lost.
Findings compare_norms(const Solution& got, const Solution& expected) {
  return compare(got.norms, expected.norms, {1e-5, 1e-14});
}

}  // namespace gpubench::jacobi
