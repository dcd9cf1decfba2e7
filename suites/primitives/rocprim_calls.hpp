// rocPRIM's device-wide algorithms. A call without scratch memory only asks how much it needs.
#pragma once

#include <rocprim/rocprim.hpp>

#include <gpubench/gpu/runtime.hpp>

#include "suites/primitives/thrust.hpp"

namespace gpubench::primitives::suite {

using Count = std::int32_t;

struct LibraryCalls {
  void* scratch = nullptr;
  std::size_t bytes = 0;
  Stream stream{};

  static constexpr bool has_merge = true;
  static constexpr bool has_fill = true;
  static constexpr bool has_arg_min = false;

  template <class T>
  void fill(T* out, Count n, T value) {
    if (scratch != nullptr) {
      check(rocprim::transform(rocprim::constant_iterator<T>(value), out, n, rocprim::identity<T>{},
                               stream));
    }
  }

  void reduce(auto in, Count n, auto out, auto op, auto initial) {
    check(rocprim::reduce(scratch, bytes, in, out, initial, n, op, stream));
  }

  template <class T>
  void sum(T* in, Count n, T* total) {
    reduce(in, n, total, rocprim::plus<T>{}, T{});
  }

  template <Operator op, class T>
  void inclusive_scan(T* in, T* out, Count n) {
    check(rocprim::inclusive_scan(scratch, bytes, in, out, n, LibraryOperator<T, op>{}, stream));
  }

  template <Operator op, class T>
  void exclusive_scan(T* in, T* out, Count n, T initial) {
    check(rocprim::exclusive_scan(scratch, bytes, in, out, initial, n, LibraryOperator<T, op>{},
                                  stream));
  }

  template <class T>
  void copy_if(T* in, T* out, Count n, auto keep, std::int64_t* count) {
    check(rocprim::select(scratch, bytes, in, out, count, n, keep, stream));
  }

  // The other items fill `out` from its end backwards.
  template <class T>
  void partition(T* in, T* out, Count n, auto keep, std::int64_t* count) {
    check(rocprim::partition(scratch, bytes, in, out, count, n, keep, stream));
  }

  template <class T>
  void unique(T* in, T* out, Count n, std::int64_t* count) {
    check(rocprim::unique(scratch, bytes, in, out, count, n, rocprim::equal_to<T>{}, stream));
  }

  template <class T>
  void reduce_by_key(T* keys, T* values, T* run_keys, T* sums, Count n, std::int64_t* count) {
    check(rocprim::reduce_by_key(scratch, bytes, keys, values, n, run_keys, sums, count,
                                 rocprim::plus<T>{}, rocprim::equal_to<T>{}, stream));
  }

  template <class T>
  void sort(T* in, T* out, Count n) {
    check(rocprim::radix_sort_keys(scratch, bytes, in, out, n, 0, 8 * sizeof(T), stream));
  }

  template <class T>
  void merge(T* a, Count a_count, T* b, Count b_count, T* out) {
    check(rocprim::merge(scratch, bytes, a, b, out, a_count, b_count, rocprim::less<T>{}, stream));
  }

  template <class T>
  void inclusive_scan_by_key(T* keys, T* in, T* out, Count n) {
    check(rocprim::inclusive_scan_by_key(scratch, bytes, keys, in, out, n, rocprim::plus<T>{},
                                         rocprim::equal_to<T>{}, stream));
  }

  template <class T>
  void exclusive_scan_by_key(T* keys, T* in, T* out, Count n, T initial) {
    check(rocprim::exclusive_scan_by_key(scratch, bytes, keys, in, out, initial, n,
                                         rocprim::plus<T>{}, rocprim::equal_to<T>{}, stream));
  }

  template <class T>
  void unique_by_key(T* keys, T* values, T* run_keys, T* run_values, Count n, std::int64_t* count) {
    check(rocprim::unique_by_key(scratch, bytes, keys, values, run_keys, run_values, count, n,
                                 rocprim::equal_to<T>{}, stream));
  }

  template <class T>
  void sort_by_key(T* keys, T* values, T* out_keys, T* out_values, Count n) {
    check(rocprim::radix_sort_pairs(scratch, bytes, keys, out_keys, values, out_values, n, 0,
                                    8 * sizeof(T), stream));
  }

  static void check(gpu::Status status) { gpu::check(status, "calling rocPRIM"); }
};

}  // namespace gpubench::primitives::suite
