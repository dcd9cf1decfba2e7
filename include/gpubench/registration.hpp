// The macro that registers a benchmark. It gives a Benchmark to chain declarations on.
#pragma once

#include <gpubench/benchmark.hpp>
#include <gpubench/case.hpp>

#define GPUBENCH_PASTE_NOW(a, b) a##b
#define GPUBENCH_PASTE(a, b) GPUBENCH_PASTE_NOW(a, b)
#define GPUBENCH_HANDLE \
  [[maybe_unused]] static const ::gpubench::Benchmark GPUBENCH_PASTE(gpubench_benchmark_, __LINE__)

// GPUBENCH("blas", "saxpy", saxpy).axis("n", {1024});
#define GPUBENCH(suite, name, ...) GPUBENCH_HANDLE = ::gpubench::Benchmark(suite, name, __VA_ARGS__)
