// The axes and sweeps that all passes have.
#pragma once

#include <gpubench/benchmark.hpp>

#include "suites/tbe/workload.hpp"

namespace gpubench::tbe {

// `add_pass_axes` declares the pass's own axes, which come just before the variant.
Benchmark declare_pass(const char* name, Purpose purpose, Benchmark::Body body,
                       const std::function<void(Benchmark&)>& add_pass_axes = {});

}  // namespace gpubench::tbe
