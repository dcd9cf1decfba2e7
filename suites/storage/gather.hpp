// Sharing work among the processes, and collecting plain values from them.
#pragma once

#include <cstring>

#include <gpubench/ranks.hpp>

namespace gpubench::storage {

// How many of the items a process gets, when they are dealt out in turn.
inline std::int64_t share_of(std::int64_t items, std::int64_t process, std::int64_t processes) {
  return (items - process + processes - 1) / processes;
}

template <class T>
std::string_view bytes_of(const T* items, std::size_t count) {
  return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

template <class T>
std::vector<T> gather_each(const Ranks& ranks, const T& own) {
  std::vector<T> all;
  for (const std::string& bytes : ranks.gather(bytes_of(&own, 1))) {
    std::memcpy(&all.emplace_back(), bytes.data(), sizeof own);
  }
  return all;
}

inline std::int64_t total_of(const Ranks& ranks, std::int64_t own) {
  std::int64_t total = 0;
  for (const std::int64_t part : gather_each(ranks, own)) {
    total += part;
  }
  return total;
}

}  // namespace gpubench::storage
