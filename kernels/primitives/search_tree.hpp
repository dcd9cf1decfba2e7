// An index over sorted keys that is small enough to stay in L2, so that a search reads DRAM about
// once.
//
// A node is 64 aligned bytes, of the keys or of the index. The keys are divided into segments of a
// few nodes. Level 0 of the index holds the last key of each segment but the last. Each further
// level holds the last entry of each whole node of the level below, and the top one is the root.
#pragma once

#include <bit>
#include <cstdint>

#include "kernels/primitives/pack_ops.hpp"

namespace gpubench::primitives {

inline constexpr int node_bytes = 64;
inline constexpr int segment_nodes = 4;

template <class T>
struct SearchTree {
  static constexpr int node_keys = node_bytes / sizeof(T);
  static constexpr int segment_keys = segment_nodes * node_keys;
  static constexpr int node_bits = std::countr_zero(unsigned{node_keys});

  // Nodes are numbered in 32 bits.
  static constexpr std::int64_t max_keys = std::int64_t{node_keys} << 31;

  const T* keys;
  std::int64_t n;
  int keys_missing;  // from the first node, if `keys` is not aligned as one
  unsigned samples;  // the size of level 0
  int root_level = 0;
  unsigned root_start = 0;
  T* entries = nullptr;  // the levels in order, from 0

  SearchTree(const T* sorted, std::int64_t count, unsigned max_root_size)
      : keys(sorted),
        n(count),
        keys_missing((node_keys - items_to_boundary(sorted, node_bytes)) % node_keys),
        samples(static_cast<unsigned>((keys_missing + n - 1) / segment_keys)) {
    for (; size_of(root_level) > max_root_size; ++root_level) {
      root_start += padded_size_of(root_level);
    }
  }

  GPUBENCH_HOST_DEVICE unsigned size_of(int level) const { return samples >> node_bits * level; }

  // A level ends in a node that is filled up with the highest key there is.
  GPUBENCH_HOST_DEVICE unsigned padded_size_of(int level) const {
    return (size_of(level) | (node_keys - 1)) + 1;
  }

  GPUBENCH_HOST_DEVICE unsigned entry_count() const {
    return root_start + padded_size_of(root_level);
  }

  // The position of a node's first key. For the first node it may be negative.
  __device__ std::int64_t first_key_of(std::int64_t node) const {
    return node * node_keys - keys_missing;
  }

  // What entries[entry] must hold.
  __device__ T entry_value(unsigned entry) const {
    int level = 0;
    for (; entry >= padded_size_of(level); ++level) {
      entry -= padded_size_of(level);
    }
    const std::int64_t next_node = std::int64_t{entry + 1} * segment_nodes << node_bits * level;
    return entry < size_of(level) ? keys[first_key_of(next_node) - 1] : Min<T>::identity();
  }
};

}  // namespace gpubench::primitives
