// The k best elements that a warp has seen. Those that may belong are appended to a list in shared
// memory, which is sorted and cut to k only now and then, each lane ranking its own entries.
#pragma once

#include <cstdint>

#include <gpubench/gpu/warp.hpp>

#include "kernels/softmax/partial.hpp"
#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax {

// Orders elements by value, then by earlier position. Every element's key is above no_key.
using Key = unsigned long long;
inline constexpr Key no_key = 0;

__device__ inline Key make_key(float value, int position) {
  return Key{to_ordered(value)} << 32 | ~static_cast<std::uint32_t>(position);
}

__device__ inline float value_of(Key key) {
  return from_ordered(static_cast<std::uint32_t>(key >> 32));
}

__device__ inline int position_of(Key key) {
  return static_cast<int>(~static_cast<std::uint32_t>(key));
}

// All lanes of the warp make every call together. No key but no_key may be offered twice.
class Leaders {
  static constexpr int capacity = 128;
  static constexpr int per_lane = capacity / gpu::warp_size;
  static_assert(capacity >= max_k + gpu::warp_size);

 public:
  struct Storage {
    Key keys[capacity];
  };

  // Values below `floor`, as to_ordered() gives it, are known not to be among the k best.
  __device__ Leaders(int k, Storage& storage, std::uint32_t floor = 0)
      : k_(k), keys_(storage.keys), threshold_(Key{floor} << 32) {}

  // A test that is cheaper than making the key. It never rejects what offer() would take.
  __device__ bool rejects(float value) const { return value < value_of(threshold_); }

  // Takes one key from each lane. Returns whether any was above the threshold.
  __device__ bool offer(Key key) {
    const bool wanted = key > threshold_;
    const std::uint64_t lanes = gpu::ballot(wanted);
    if (wanted) {
      keys_[size_ + lanes_before(lanes)] = key;
    }
    size_ += count_lanes(lanes);
    if (size_ > min(2 * k_, capacity - gpu::warp_size)) {
      sort();
    }
    return lanes != 0;
  }

  // Calls visit(rank, key) for the best k, or for all if there are fewer, spread over the lanes.
  template <class Visit>
  __device__ void for_each(Visit visit) {
    sort();
    for (int rank = own_lane(); rank < size_; rank += gpu::warp_size) {
      visit(rank, keys_[rank]);
    }
  }

 private:
  __device__ int count_above(Key key) const {
    int count = 0;
#pragma unroll 4
    for (int entry = 0; entry < size_; ++entry) {
      count += keys_[entry] > key ? 1 : 0;
    }
    return count;
  }

  __device__ void sort() {
    Key keys[per_lane];
    int ranks[per_lane];
    gpu::sync_warp();
#pragma unroll
    for (int i = 0; i < per_lane; ++i) {
      const int entry = i * gpu::warp_size + own_lane();
      keys[i] = entry < size_ ? keys_[entry] : no_key;
      ranks[i] = entry < size_ ? count_above(keys[i]) : k_;
    }
    gpu::sync_warp();
#pragma unroll
    for (int i = 0; i < per_lane; ++i) {
      if (ranks[i] < k_) {
        keys_[ranks[i]] = keys[i];
      }
    }
    gpu::sync_warp();
    if (size_ >= k_) {
      size_ = k_;
      threshold_ = keys_[k_ - 1];
    }
  }

  int k_;
  Key* keys_;
  int size_ = 0;
  Key threshold_;  // what is not above this is not among the k best
};

}  // namespace gpubench::softmax
