// Ways for ranks to agree. Every rank must make these calls in the same order. `ranks` is null for
// a case that does not run in MPI processes.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include <gpubench/ranks.hpp>

namespace gpubench {

// The value that each rank has passed, by rank.
template <class T>
std::vector<T> of_each_rank(const Ranks* ranks, const T& own) {
  static_assert(std::is_trivially_copyable_v<T>);
  if (ranks == nullptr) {
    return {own};
  }
  std::vector<T> values;
  for (const std::string& bytes :
       ranks->gather({reinterpret_cast<const char*>(&own), sizeof own})) {
    std::memcpy(&values.emplace_back(), bytes.data(), sizeof own);
  }
  return values;
}

template <class T>
T max_over_ranks(const Ranks* ranks, const T& own) {
  return std::ranges::max(of_each_rank(ranks, own));
}

inline bool on_any_rank(const Ranks* ranks, bool own) {
  return max_over_ranks(ranks, own ? 1 : 0) > 0;
}

inline void wait_for_all(const Ranks* ranks) {
  if (ranks != nullptr) {
    ranks->barrier();
  }
}

}  // namespace gpubench
