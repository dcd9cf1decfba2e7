// The k cache lines of a slice with the largest maxima, ties going to the earlier line. They hold
// the slice's k best elements, since an element of any other line loses to the maximum of each of
// them.
//
// Candidates are appended, unsorted, and the list is pruned only when it is full. So the cost of a
// line hardly depends on k or on the order of the data.
#pragma once

#include <cstdint>

#include "kernels/common/warp_select.hpp"
#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax {

// Belongs to one warp, all of whose lanes make every call together. Maxima are from sort_key().
class TopLines {
  static constexpr int capacity = 256;
  static constexpr int per_lane = capacity / gpu::warp_size;
  static_assert(capacity >= max_k + gpu::warp_size);

 public:
  // In shared memory; always in the order of the row.
  struct Storage {
    std::uint32_t max[capacity];
    int line[capacity];
  };

  __device__ TopLines(int k, Storage& storage) : k_(k), storage_(storage) {}

  // Takes a line from each lane, in the order of the row. A maximum of 0 stands for none.
  __device__ void offer(std::uint32_t max, int line) {
    append(max > threshold_, max, line);
    if (size_ > capacity - gpu::warp_size) {
      prune();
    }
  }

  // Leaves at most k lines.
  __device__ void prune() {
    gpu::sync_warp();
    if (size_ < k_) {
      return;
    }
    std::uint32_t maxima[per_lane];
#pragma unroll
    for (int i = 0; i < per_lane; ++i) {
      const int entry = i * gpu::warp_size + gpu::own_lane();
      maxima[i] = entry < size_ ? storage_.max[entry] : 0;
    }
    find_threshold(maxima);

    int ties_wanted = k_ - count_at_least(maxima, threshold_ + 1);
    const int old_size = size_;
    size_ = 0;
    for (int base = 0; base < old_size; base += gpu::warp_size) {
      const int entry = base + gpu::own_lane();
      const std::uint32_t max = entry < old_size ? storage_.max[entry] : 0;
      const int line = entry < old_size ? storage_.line[entry] : 0;
      const std::uint64_t ties = gpu::ballot(max == threshold_);
      gpu::sync_warp();
      append(max > threshold_ ||
                 (max == threshold_ && kernels::count_lanes_before(ties) < ties_wanted),
             max, line);
      ties_wanted -= kernels::count_lanes(ties);
    }
    gpu::sync_warp();
  }

  __device__ int size() const { return size_; }
  __device__ int line(int entry) const { return storage_.line[entry]; }

  // At least k elements reach this, unless it is 0.
  __device__ std::uint32_t threshold() const { return threshold_; }

 private:
  __device__ static int count_at_least(const std::uint32_t (&maxima)[per_lane],
                                       std::uint32_t bound) {
    unsigned count = 0;
#pragma unroll
    for (const std::uint32_t max : maxima) {
      count += max >= bound ? 1 : 0;
    }
    return static_cast<int>(gpu::warp_sum(count));
  }

  // Bisects for a threshold that k maxima reach and at most k exceed.
  __device__ void find_threshold(const std::uint32_t (&maxima)[per_lane]) {
    threshold_ = 0;
    int count = 0;
#pragma unroll 1
    for (std::uint32_t bit = 1U << 31; bit != 0 && count != k_; bit /= 2) {
      count = count_at_least(maxima, threshold_ | bit);
      threshold_ |= count >= k_ ? bit : 0;
    }
  }

  __device__ void append(bool is_selected, std::uint32_t max, int line) {
    kernels::warp_append(size_, is_selected, [&](int entry) {
      storage_.max[entry] = max;
      storage_.line[entry] = line;
    });
  }

  int k_;
  Storage& storage_;
  int size_ = 0;
  std::uint32_t threshold_ = 0;
};

}  // namespace gpubench::softmax
