// CUB's device-wide algorithms. A call without scratch memory only asks how much it needs.
#pragma once

#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>
#include <thrust/iterator/discard_iterator.h>

#include <cuda/std/functional>

#if CUB_VERSION >= 200800
#include <cub/device/device_merge.cuh>
#include <cub/device/device_transform.cuh>
#endif

#include <gpubench/gpu/runtime.hpp>

#include "suites/primitives/thrust.hpp"

namespace gpubench::primitives::suite {

// CUB is fastest with 32-bit positions.
using Count = std::int32_t;

template <class T>
struct Constant {
  T value;

  __device__ T operator()() const { return value; }
};

struct LibraryCalls {
  void* scratch = nullptr;
  std::size_t bytes = 0;
  Stream stream{};

  // CUB 2.8 has a transform, a merge, and a minimum that writes its position alone.
  static constexpr bool has_merge = CUB_VERSION >= 200800;
  static constexpr bool has_fill = CUB_VERSION >= 200800;
  static constexpr bool has_arg_min = CUB_VERSION >= 200800;

#if CUB_VERSION >= 200800
  template <class T>
  void fill(T* out, Count n, T value) {
    check(cub::DeviceTransform::Transform(scratch, bytes, cuda::std::tuple<>{}, out, n,
                                          Constant<T>{value}, stream));
  }

  template <class T>
  void arg_min(T* in, Count n, std::int64_t* index) {
    check(cub::DeviceReduce::ArgMin(scratch, bytes, in, thrust::make_discard_iterator(), index, n,
                                    stream));
  }

  template <class T>
  void merge(T* a, Count a_count, T* b, Count b_count, T* out) {
    check(cub::DeviceMerge::MergeKeys(scratch, bytes, a, a_count, b, b_count, out,
                                      cuda::std::less<>{}, stream));
  }
#endif

  void reduce(auto in, Count n, auto out, auto op, auto initial) {
    check(cub::DeviceReduce::Reduce(scratch, bytes, in, out, n, op, initial, stream));
  }

  template <class T>
  void sum(T* in, Count n, T* total) {
    check(cub::DeviceReduce::Sum(scratch, bytes, in, total, n, stream));
  }

  template <Operator op, class T>
  void inclusive_scan(T* in, T* out, Count n) {
    check(cub::DeviceScan::InclusiveScan(scratch, bytes, in, out, LibraryOperator<T, op>{}, n,
                                         stream));
  }

  template <Operator op, class T>
  void exclusive_scan(T* in, T* out, Count n, T initial) {
    check(cub::DeviceScan::ExclusiveScan(scratch, bytes, in, out, LibraryOperator<T, op>{}, initial,
                                         n, stream));
  }

  template <class T>
  void copy_if(T* in, T* out, Count n, auto keep, std::int64_t* count) {
    check(cub::DeviceSelect::If(scratch, bytes, in, out, count, n, keep, stream));
  }

  // The other items fill `out` from its end backwards.
  template <class T>
  void partition(T* in, T* out, Count n, auto keep, std::int64_t* count) {
    check(cub::DevicePartition::If(scratch, bytes, in, out, count, n, keep, stream));
  }

  template <class T>
  void unique(T* in, T* out, Count n, std::int64_t* count) {
    check(cub::DeviceSelect::Unique(scratch, bytes, in, out, count, n, stream));
  }

  template <class T>
  void reduce_by_key(T* keys, T* values, T* run_keys, T* sums, Count n, std::int64_t* count) {
    check(cub::DeviceReduce::ReduceByKey(scratch, bytes, keys, run_keys, values, sums, count,
                                         Plus<T>{}, n, stream));
  }

  template <class T>
  void sort(T* in, T* out, Count n) {
    check(cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, n, 0, 8 * sizeof(T), stream));
  }

  template <class T>
  void inclusive_scan_by_key(T* keys, T* in, T* out, Count n) {
    check(cub::DeviceScan::InclusiveScanByKey(scratch, bytes, keys, in, out, Plus<void>{}, n,
                                              cuda::std::equal_to<>{}, stream));
  }

  template <class T>
  void exclusive_scan_by_key(T* keys, T* in, T* out, Count n, T initial) {
    check(cub::DeviceScan::ExclusiveScanByKey(scratch, bytes, keys, in, out, Plus<void>{}, initial,
                                              n, cuda::std::equal_to<>{}, stream));
  }

  template <class T>
  void unique_by_key(T* keys, T* values, T* run_keys, T* run_values, Count n, std::int64_t* count) {
    check(cub::DeviceSelect::UniqueByKey(scratch, bytes, keys, values, run_keys, run_values, count,
                                         n, stream));
  }

  template <class T>
  void sort_by_key(T* keys, T* values, T* out_keys, T* out_values, Count n) {
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, out_keys, values, out_values, n, 0,
                                          8 * sizeof(T), stream));
  }

  static void check(gpu::Status status) { gpu::check(status, "calling CUB"); }
};

}  // namespace gpubench::primitives::suite
