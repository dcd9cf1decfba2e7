// The macros that register a benchmark or a variant. Declarations are chained on them.
#pragma once

#include <gpubench/benchmark.hpp>
#include <gpubench/case.hpp>
#include <gpubench/error.hpp>
#include <gpubench/variant.hpp>

// Under HIP, clang 19 takes the lambdas of a reopened namespace for its earlier ones, and runs the
// wrong one. Those in the initialiser of an inline variable are named after it, and stay apart.
#if defined(__HIP__)
#define GPUBENCH_STATIC [[maybe_unused]] static inline
#else
#define GPUBENCH_STATIC [[maybe_unused]] static
#endif

// These three only give each registration a variable of its own.
#define GPUBENCH_PASTE_NOW(a, b) a##b
#define GPUBENCH_PASTE(a, b) GPUBENCH_PASTE_NOW(a, b)
#define GPUBENCH_HANDLE \
  GPUBENCH_STATIC const ::gpubench::Benchmark GPUBENCH_PASTE(gpubench_benchmark_, __COUNTER__)

// Registers a function of a Case& as the benchmark `suite`/`name`, at namespace scope:
//   GPUBENCH("blas", "saxpy", saxpy).axis("n", {1024});
#define GPUBENCH(suite, name, ...) GPUBENCH_HANDLE = ::gpubench::Benchmark(suite, name, __VA_ARGS__)

// Adds a value to the axis `variant` of a benchmark that takes variants:
//   GPUBENCH_VARIANT("softmax", "forward", "mine", my_softmax);
#define GPUBENCH_VARIANT(suite, benchmark, name, ...)                                        \
  GPUBENCH_STATIC const ::gpubench::Variant GPUBENCH_PASTE(gpubench_variant_, __COUNTER__) = \
      ::gpubench::Variant(suite, benchmark, name, __VA_ARGS__)
