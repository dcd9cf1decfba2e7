// Selection by one warp into shared memory. All its lanes make every call together.
#pragma once

#include <cstdint>

#include "kernels/common/thread.hpp"

namespace gpubench::kernels {

// Appends to a list of `size` entries, in the order of the lanes: each lane that is selected calls
// store(index of its entry). Updates `size`, and returns whether any lane was selected.
template <class Store>
__device__ bool warp_append(int& size, bool is_selected, Store store) {
  const std::uint64_t lanes = gpu::ballot(is_selected);
  if (is_selected) {
    store(size + count_lanes_before(lanes));
  }
  size += count_lanes(lanes);
  return lanes != 0;
}

// The k largest of the keys that it is offered, for a k up to MaxK. Candidates are appended to a
// list, which is sorted and cut to k only when it has grown long.
template <int MaxK>
class WarpTopK {
  static constexpr int capacity = 128;
  static constexpr int per_lane = capacity / gpu::warp_size;
  static_assert(capacity >= MaxK + gpu::warp_size);

 public:
  using Key = unsigned long long;
  static constexpr Key no_key = 0;

  // Declare it __shared__, one for each warp.
  struct Storage {
    Key keys[capacity];
  };

  __device__ WarpTopK(int k, Storage& storage, Key threshold = no_key)
      : k_(k), keys_(storage.keys), threshold_(threshold) {}

  // offer() drops keys up to this, since k larger ones are known to exist.
  __device__ Key threshold() const { return threshold_; }

  // Takes a key, or no_key, from each lane. No key may be offered twice. Returns whether any was
  // above the threshold.
  __device__ bool offer(Key key) {
    const bool any = warp_append(size_, key > threshold_, [&](int entry) { keys_[entry] = key; });
    if (size_ > min(2 * k_, capacity - gpu::warp_size)) {
      sort_and_cut();
    }
    return any;
  }

  // Calls visit(rank, key) for the k largest, or for all if there are fewer, spread over the lanes.
  template <class Visit>
  __device__ void for_each(Visit visit) {
    sort_and_cut();
    for (int rank = gpu::own_lane(); rank < size_; rank += gpu::warp_size) {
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

  // Each lane ranks its own entries by counting the larger ones.
  __device__ void sort_and_cut() {
    Key keys[per_lane];
    int ranks[per_lane];
    gpu::sync_warp();
#pragma unroll
    for (int i = 0; i < per_lane; ++i) {
      const int entry = i * gpu::warp_size + gpu::own_lane();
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
  Key threshold_;
};

}  // namespace gpubench::kernels
