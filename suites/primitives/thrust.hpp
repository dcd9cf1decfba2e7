// Thrust under CUDA and rocThrust under HIP, where the two differ.
#pragma once

#include <gpubench/backend.hpp>

// Wraps a lambda that names Thrust, which a build without a GPU does not have.
#if !defined(GPUBENCH_COMPILES_KERNELS)
#define GPUBENCH_WITH_THRUST(...) nullptr
#else
#define GPUBENCH_WITH_THRUST(...) __VA_ARGS__

#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/find.h>
#include <thrust/for_each.h>
#include <thrust/functional.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/reduce.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/set_operations.h>
#include <thrust/shuffle.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>
#include <thrust/version.h>
#include <thrust/zip_function.h>

#if defined(GPUBENCH_HIP)
#include <thrust/rocthrust_version.hpp>
#elif THRUST_VERSION >= 200800
#include <cuda/functional>
#endif

#include "kernels/primitives/primitives.hpp"
#include "suites/primitives/scratch_pool.hpp"

namespace gpubench::primitives::suite {

// The libraries tune for their own operators, and CCCL 2.8 renamed these.
#if defined(GPUBENCH_CUDA) && THRUST_VERSION >= 200800
template <class T>
using Argument = std::conditional_t<THRUST_VERSION >= 300000, T, void>;  // 2.8 knows only these
template <class T>
using Plus = cuda::std::plus<Argument<T>>;
template <class T>
using Maximum = cuda::maximum<Argument<T>>;
template <class T>
using Minimum = cuda::minimum<Argument<T>>;

// Says that the function ignores its arguments' addresses, which allows bulk copies of them.
auto by_value(auto function) {
  return cuda::proclaim_copyable_arguments(std::move(function));
}
#else
template <class T>
using Plus = thrust::plus<T>;
template <class T>
using Maximum = thrust::maximum<T>;
template <class T>
using Minimum = thrust::minimum<T>;

auto by_value(auto function) {
  return function;
}
#endif

// A sum's is the one that Thrust uses when it is given none. Plus<T> measures no faster.
template <class T, Operator op>
using LibraryOperator = std::conditional_t<op == Operator::sum, Plus<void>, Maximum<T>>;

#if defined(GPUBENCH_HIP)
namespace thrust_system = thrust::hip;
inline constexpr int thrust_version = ROCTHRUST_VERSION;
#else
namespace thrust_system = thrust::cuda;
inline constexpr int thrust_version = THRUST_VERSION;
#endif

// Calls wait for the stream only if they return something that depends on the data.
inline auto policy_for(ScratchPool& pool, Stream stream) {
  return thrust_system::par_nosync(pool).on(stream);
}

}  // namespace gpubench::primitives::suite
#endif
