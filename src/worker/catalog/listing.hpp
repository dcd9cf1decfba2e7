// Describes the registered benchmarks.
#pragma once

#include <string>
#include <vector>

#include <gpubench/benchmark.hpp>

#include "src/model/benchmark_info.hpp"
#include "src/model/selection.hpp"

namespace gpubench {

// Those that the selection touches, by name; all of them if it is empty. Throws UsageError.
std::vector<BenchmarkInfo> list_benchmarks(const Selection& selection, const Machine& machine);

// A line for each suite, with the names of its benchmarks.
std::string suites_text();

}  // namespace gpubench
