// Stands in for rocPRIM's header.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace rocprim {

template <class Key, class Value>
hipError_t radix_sort_pairs(void* memory, std::size_t& bytes, const Key* keys, Key* sorted_keys,
                            const Value* values, Value* sorted_values, std::size_t count,
                            int first_bit, int end_bit, hipStream_t /*stream*/) {
  if (memory == nullptr) {
    bytes = 4;
    return hipSuccess;
  }
  const auto digits = [&](std::size_t i) {
    return (keys[i] & ((std::uint64_t{1} << end_bit) - 1)) >> first_bit;
  };
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return digits(a) < digits(b); });
  for (std::size_t i = 0; i < count; ++i) {
    sorted_keys[i] = keys[order[i]];
    sorted_values[i] = values[order[i]];
  }
  return hipSuccess;
}

}  // namespace rocprim
