// Whole fields in plain code: the initial one, the reference, and the hashes that stand in for a
// field.
#pragma once

#include <functional>
#include <vector>

#include <gpubench/findings.hpp>
#include <gpubench/memory.hpp>

#include "suites/jacobi/problem.hpp"

namespace gpubench::jacobi {

// `cells` holds whole rows of `pitch` cells, from `first_row` on.
void fill_initial(Place place, const InitialField& initial, Buffer<float> cells, std::int64_t pitch,
                  int first_row);

// A change to any one cell changes its row's hash.
std::vector<std::uint64_t> row_hashes(Place place, const float* field, std::int64_t pitch, int rows,
                                      int columns);

struct Solution {
  std::vector<std::uint64_t> row_hashes;
  std::vector<double> norms;  // one for each iteration that led to the field
};

// On one grid, with no halos and none of the kernels' code.
Solution reference_solution(Place place, const InitialField& initial,
                            const std::function<void()>& on_progress);

Findings compare_counts(const Solution& got, const Solution& expected);
Findings compare_rows(const Solution& got, const Solution& expected);
Findings compare_norms(const Solution& got, const Solution& expected);

}  // namespace gpubench::jacobi
