// Laplace's equation on ny rows of nx cells. The outer columns are fixed, and y is periodic.
#pragma once

#include <cmath>

#include <gpubench/generators.hpp>

namespace gpubench::jacobi {

struct Problem {
  int nx;
  int ny;
  int max_iterations;
  int check_every;
  double tolerance;

  // Rows 0 and ny - 1 are copies of the last and the first of these.
  GPUBENCH_HOST_DEVICE int rows() const { return ny - 2; }

  bool stops_at(std::int64_t iteration, double norm) const {
    return iteration % check_every == 0 && norm <= tolerance;
  }
};

// The field before the first sweep.
struct InitialField {
  Problem problem;
  bool is_random;  // else zero, where most of a large grid stays zero and hides any error
  Uniform random;

  // `row` counts from the first of rows(), and wraps around.
  GPUBENCH_HOST_DEVICE float operator()(std::int64_t row, std::int64_t x) const {
    constexpr double pi_as_float = 3.14159274F;
    const std::int64_t y = (row % problem.rows() + problem.rows()) % problem.rows() + 1;
    if (x == 0 || x == problem.nx - 1) {
      return static_cast<float>(sin(2 * pi_as_float * static_cast<double>(y) / (problem.ny - 1)));
    }
    return is_random ? random(y * problem.nx + x) : 0;
  }
};

enum class Kernel { plain, streaming, blocked };

}  // namespace gpubench::jacobi
