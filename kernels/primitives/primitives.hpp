// Device-wide primitives with the results of the Thrust calls named beside them. T is std::int32_t,
// int64_t or float. Calls that take `scratch` also have int8_t and int16_t, unless they say not.
//
// Every pointer is to device memory and needs only its element's alignment. No output may overlap
// an input, unless the call says so. Lengths may be 0. Calls only queue work on the stream, and may
// be captured in a graph. They throw DeviceError if a launch fails.
//
// Integer sums wrap. Floats are added in no fixed order, and compared as numbers: -0 equals 0, and
// NaN equals nothing. Minima and maxima of inputs with NaN are unspecified.
#pragma once

#include <cstddef>
#include <cstdint>

#include <gpubench/backend.hpp>

namespace gpubench::primitives {

// `scratch` for any call on up to n items: 1.1 MiB and n / 56 bytes. It must be aligned to 256
// bytes and zeroed once. Each call leaves it ready for any other, so calls that do not overlap in
// time can share it.
std::size_t scratch_bytes(std::int64_t n);

// The part of that which the scans and selections use, also by key: up to 1.7 million items, at
// most 2.4 KiB and n / 56 bytes. Scratch of this size serves those calls alone.
std::size_t scan_scratch_bytes(std::int64_t n);

// thrust::fill
template <class T>
void fill(T* out, std::int64_t n, T value, Stream stream);

// thrust::reduce
template <class T>
void reduce(const T* in, std::int64_t n, T* sum, void* scratch, Stream stream);

// thrust::min_element: the index of the first smallest item, or 0 if n is 0.
template <class T>
void min_element(const T* in, std::int64_t n, std::int64_t* index, void* scratch, Stream stream);

// thrust::find: the index of the first item equal to `value`, or n. Stops reading soon after it.
template <class T>
void find(const T* in, std::int64_t n, T value, std::int64_t* index, void* scratch, Stream stream);

// thrust::equal: 1 or 0. Stops reading soon after the first difference.
template <class T>
void equal(const T* a, const T* b, std::int64_t n, std::int64_t* are_equal, void* scratch,
           Stream stream);

enum class Operator { sum, max };

// thrust::inclusive_scan
template <class T>
void inclusive_scan(const T* in, T* out, std::int64_t n, Operator op, void* scratch, Stream stream);

// thrust::exclusive_scan: out[0] is `initial`, which takes part in every later result.
template <class T>
void exclusive_scan(const T* in, T* out, std::int64_t n, T initial, Operator op, void* scratch,
                    Stream stream);

// thrust::inclusive_scan_by_key: sums that start afresh at each run of equal keys. No narrow types.
template <class T>
void inclusive_scan_by_key(const T* keys, const T* in, T* out, std::int64_t n, void* scratch,
                           Stream stream);

// thrust::exclusive_scan_by_key: each run starts from `initial`. No narrow types.
template <class T>
void exclusive_scan_by_key(const T* keys, const T* in, T* out, std::int64_t n, T initial,
                           void* scratch, Stream stream);

// The five below keep the order of their input, and write nothing past the items that they count.

// thrust::copy_if, of the items below `threshold`.
template <class T>
void copy_if(const T* in, T* out, std::int64_t n, T threshold, std::int64_t* count, void* scratch,
             Stream stream);

// thrust::partition_copy: the items below `threshold` go to `below`, and the others to `rest`.
template <class T>
void partition(const T* in, T* below, T* rest, std::int64_t n, T threshold,
               std::int64_t* count_below, void* scratch, Stream stream);

// thrust::unique_copy: the first item of each run of equal ones.
template <class T>
void unique(const T* in, T* out, std::int64_t n, std::int64_t* count, void* scratch, Stream stream);

// thrust::unique_by_key_copy: the first key and value of each run of equal keys. No narrow types.
template <class T>
void unique_by_key(const T* keys, const T* values, T* run_keys, T* run_values, std::int64_t n,
                   std::int64_t* run_count, void* scratch, Stream stream);

// thrust::reduce_by_key: for each run of equal keys, its first key and the sum of its values.
template <class T>
void reduce_by_key(const T* keys, const T* values, T* run_keys, T* run_sums, std::int64_t n,
                   std::int64_t* run_count, void* scratch, Stream stream);

// thrust::sort, ascending, for std::int8_t and int16_t alone. Here `out` may also equal `in`.
template <class T>
void sort(const T* in, T* out, std::int64_t n, void* scratch, Stream stream);

// Temporary device memory for the calls below. Unlike `scratch` it may hold anything before a call,
// and holds anything after it. A call throws std::invalid_argument if it is not aligned to 256
// bytes, or is smaller than the call's own function says for its T and its length.
//
// These calls only move values, so pointers to any other type of the same size may be cast to T.
struct Workspace {
  void* data;
  std::size_t bytes;
};

// A second copy of the items, 4% of their bytes (7% from 10^9 items on), and 24 KiB.
template <class T>
std::size_t sort_workspace_bytes(std::int64_t n);
template <class T>
std::size_t sort_by_key_workspace_bytes(std::int64_t n);

// thrust::sort, ascending. T may also be std::uint32_t, uint64_t or double. NaNs go to the end that
// their sign names. `out` may equal `in`.
template <class T>
void sort(const T* in, T* out, std::int64_t n, Workspace workspace, Stream stream);

// thrust::stable_sort_by_key, for the same types. Each output may equal its input.
template <class T>
void sort_by_key(const T* keys, const T* values, T* out_keys, T* out_values, std::int64_t n,
                 Workspace workspace, Stream stream);

// A second copy of the items, 4% of their bytes (7% from 10^9 items on), and 8 KiB.
template <class T>
std::size_t shuffle_workspace_bytes(std::int64_t n);

// thrust::shuffle_copy: a random order that is as uniform as Thrust's. A seed gives the same one on
// any GPU. `out` may equal `in`.
template <class T>
void shuffle(const T* in, T* out, std::int64_t n, std::uint64_t seed, Workspace workspace,
             Stream stream);

// An input in ascending order, with no NaN. Only the calls by key read `values`.
template <class T>
struct SortedRange {
  const T* keys;
  std::int64_t count;
  const T* values = nullptr;
};

// For a range of n keys: under 4% of their bytes.
template <class T>
std::size_t search_workspace_bytes(std::int64_t n);

// thrust::lower_bound: for each needle, how many keys are below it.
template <class T>
void lower_bound(SortedRange<T> sorted, const T* needles, std::int64_t needle_count,
                 std::int64_t* out, Workspace workspace, Stream stream);

// thrust::upper_bound: for each needle, how many keys are not above it.
template <class T>
void upper_bound(SortedRange<T> sorted, const T* needles, std::int64_t needle_count,
                 std::int64_t* out, Workspace workspace, Stream stream);

// thrust::binary_search: for each needle, 1 if it is among the keys, and else 0.
template <class T>
void binary_search(SortedRange<T> sorted, const T* needles, std::int64_t needle_count,
                   std::uint8_t* out, Workspace workspace, Stream stream);

// For the four calls below, on n keys in both ranges together: under 1% of their bytes, and 1 KiB.
template <class T>
std::size_t merge_workspace_bytes(std::int64_t n);

// thrust::merge: among equal keys, a's come first.
template <class T>
void merge(SortedRange<T> a, SortedRange<T> b, T* out, Workspace workspace, Stream stream);

// thrust::merge_by_key
template <class T>
void merge_by_key(SortedRange<T> a, SortedRange<T> b, T* out_keys, T* out_values,
                  Workspace workspace, Stream stream);

// The k-th copy of a key in a is matched with its k-th copy in b, if there is one.
enum class SetOperation {
  set_union,             // all of a, and the unmatched of b
  intersection,          // the matched of a
  difference,            // the unmatched of a
  symmetric_difference,  // the unmatched of both
};

// thrust::set_union and its like. Writes nothing past the keys that it counts.
template <class T>
void set_operation(SetOperation operation, SortedRange<T> a, SortedRange<T> b, T* out,
                   std::int64_t* count, Workspace workspace, Stream stream);

// thrust::set_union_by_key and its like. An intersection and a difference do not read b's values.
template <class T>
void set_operation_by_key(SetOperation operation, SortedRange<T> a, SortedRange<T> b, T* out_keys,
                          T* out_values, std::int64_t* count, Workspace workspace, Stream stream);

}  // namespace gpubench::primitives
