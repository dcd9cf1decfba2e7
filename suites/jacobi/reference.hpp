// The same problem in plain code, with no halos, and how a solution is held against it.
#pragma once

#include <cstring>
#include <numeric>

#include <gpubench/verify.hpp>

#include "suites/jacobi/problem.hpp"

namespace gpubench::jacobi::reference {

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

// Any change to one cell changes its row's. They stand in for a field, so that none has to be kept.
inline std::vector<std::uint64_t> row_hashes(Place place, const Problem& problem, CellHash cells) {
  const Temporary<std::uint64_t> hashes(place, problem.rows());
  fold_rows(place, hashes.buffer(), problem.nx, std::uint64_t{0}, cells, Sum{});
  return on_host(place, hashes.buffer());
}

struct FirstCell {
  Start start;

  GPUBENCH_HOST_DEVICE float operator()(std::int64_t i) const {
    return start(i / start.problem.nx, i % start.problem.nx);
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
struct Listed {
  const T* values;
  GPUBENCH_HOST_DEVICE T operator()(std::int64_t i) const { return values[i]; }
};

class Expected {
 public:
  Expected(Place place, const Start& start, const std::function<void()>& while_working)
      : place_(place), problem_(start.problem) {
    const std::int64_t cells = std::int64_t{problem_.rows()} * problem_.nx;
    const Temporary<float> grids(place, 2 * cells);
    const Temporary<double> squares(place, problem_.rows());
    float* old = grids.buffer().data();
    float* next = old + cells;
    fill(place, Buffer<float>(old, cells), FirstCell{start});
    do {
      if (norms_.size() % 100 == 0) {
        while_working();
      }
      fold_rows(place, squares.buffer(), problem_.nx, 0.0, NextCell{problem_, old, next}, Sum{});
      const std::vector<double> of_rows = on_host(place, squares.buffer());
      norms_.push_back(std::sqrt(std::accumulate(of_rows.begin(), of_rows.end(), 0.0)));
      std::swap(old, next);
    } while (std::ssize(norms_) < problem_.most_iterations &&
             !problem_.stops_at(std::ssize(norms_) - 1, norms_.back()));
    hashes_ = row_hashes(place, problem_, {old, problem_.nx});
  }

  Findings check_count(const Solution& solution) const {
    return compare(std::vector{std::ssize(solution.norms)}, {std::ssize(norms_)}, {});
  }

  Findings check_rows(const Solution& solution) const {
    return compare(row_hashes(place_, problem_, {solution.field, solution.pitch}), hashes_, {});
  }

  // The kernels square in float, where a change below 1e-19 is lost.
  Findings check_norms(const Solution& solution) const {
    return compare(solution.norms, norms_, {1e-5, 1e-14});
  }

 private:
  template <class T>
  static Findings compare(std::vector<T> got, const std::vector<T>& expected, Tolerance tolerance) {
    const Buffer<T> common(got.data(), std::min(std::ssize(got), std::ssize(expected)));
    return verify(Place{}, common, Listed<T>{expected.data()}, tolerance);
  }

  Place place_;
  Problem problem_;
  std::vector<double> norms_;
  std::vector<std::uint64_t> hashes_;
};

}  // namespace gpubench::jacobi::reference
