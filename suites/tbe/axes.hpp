// The axes and sweeps that both passes have.
#pragma once

#include <gpubench/benchmark.hpp>

namespace gpubench::tbe {

// `add_pass_axes` declares the pass's own axes, which come just before the variant.
Benchmark declare_pass(const char* name, Benchmark::Body body,
                       const std::function<void(Benchmark&)>& add_pass_axes = {});

}  // namespace gpubench::tbe
