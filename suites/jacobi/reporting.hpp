// What a finished case reports: its rates, its speed-up over one GPU, and NVIDIA's CSV line.
#pragma once

#include <gpubench/case.hpp>

#include "suites/jacobi/solver.hpp"

namespace gpubench::jacobi {

// The same for all cases that solve one problem.
std::string problem_key(const Case& c);

// Call it once the case's grids are freed: it may solve the whole problem on one GPU.
void report_results(Case& c, const Setup& setup, const std::vector<double>& norms);

}  // namespace gpubench::jacobi
