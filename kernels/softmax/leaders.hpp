// The k best elements that a warp has seen, sorted across its lanes' registers.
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

// Lanes are served from the top, so that in a rising row the first keys shut out the rest.
__device__ inline int highest_lane(std::uint64_t lanes) {
  if constexpr (gpu::warp_size == 32) {
    return 31 - __clz(static_cast<int>(lanes));
  }
  return 63 - __clzll(static_cast<long long>(lanes));
}

// Lane i holds ranks 2i and 2i + 1. All lanes of the warp make every call together.
class Leaders {
  static_assert(max_k <= 2 * gpu::warp_size);

 public:
  // Values below `floor`, as to_ordered() gives it, are known not to be among the k best.
  __device__ explicit Leaders(int k, std::uint32_t floor = 0)
      : k_(k), even_(Key{floor} << 32), odd_(even_), threshold_(even_) {}

  // Takes one key from each lane. Returns whether any was above the threshold.
  __device__ bool offer(Key key) {
    std::uint64_t lanes = gpu::ballot(key > threshold_);
    const bool any = lanes != 0;
    while (lanes != 0) {
      const int lane = highest_lane(lanes);
      insert(gpu::shuffle(key, lane));
      key = own_lane() == lane ? no_key : key;
      lanes = gpu::ballot(key > threshold_);
    }
    return any;
  }

  // Calls visit(rank, key) for the ranks below k, each in the lane that holds it.
  template <class Visit>
  __device__ void for_each(Visit visit) const {
    const int rank = 2 * own_lane();
    if (rank < k_) {
      visit(rank, even_);
    }
    if (rank + 1 < k_) {
      visit(rank + 1, odd_);
    }
  }

 private:
  // Each rank keeps its key, takes the new one, or takes that of the rank before it.
  __device__ void insert(Key key) {
    const Key before = gpu::shuffle(odd_, (own_lane() + gpu::warp_size - 1) % gpu::warp_size);
    const bool above_even = key > even_;
    if (key > odd_) {
      odd_ = above_even ? even_ : key;
    }
    if (above_even) {
      even_ = own_lane() > 0 && key > before ? before : key;
    }
    threshold_ = gpu::shuffle(k_ % 2 == 0 ? odd_ : even_, (k_ - 1) / 2);
  }

  int k_;
  Key even_;
  Key odd_;
  Key threshold_;  // the key of rank k - 1
};

}  // namespace gpubench::softmax
