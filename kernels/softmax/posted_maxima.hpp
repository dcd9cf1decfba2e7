// How the blocks that share a row hand their warps' Partials and their segments' maxima to the last
// of them, through scratch memory. A Partial is never all zero bits, nor is the complement of a
// maximum, so each word is its own flag. GPUs start blocks in order, so the last one waits only for
// blocks that are running.
#pragma once

#include <cstddef>
#include <cstdint>

#include <gpubench/detail/integers.hpp>
#include <gpubench/gpu/relaxed.hpp>

#include "kernels/softmax/partial.hpp"

namespace gpubench::softmax {

class PostedMaxima {
 public:
  // In packs of 16 bytes.
  GPUBENCH_HOST_DEVICE static constexpr int packs_per_row(int warps, int segments) {
    return divide_up(segments, 4) + divide_up(warps, 2);
  }

  __device__ PostedMaxima(uint4* scratch, int row, int warps, int max_segments)
      : maxima_(scratch + static_cast<std::ptrdiff_t>(row * packs_per_row(warps, max_segments))),
        partials_(reinterpret_cast<std::uint64_t*>(maxima_ + divide_up(max_segments, 4))),
        warps_(warps) {}

  __device__ void post_maximum(int segment, float max) const {
    gpu::write_relaxed(reinterpret_cast<unsigned*>(maxima_) + segment, ~__float_as_uint(max));
  }

  __device__ void post_partial(int warp, Partial partial) const {
    gpu::write_relaxed(partials_ + warp, gpu::same_bits<std::uint64_t>(partial));
  }

  // Brings the words into L2, so that their miss overlaps the loads of the row.
  __device__ void prefetch(int segments) const {
#pragma unroll 1
    for (int i = kernels::thread_index(); i < packs_per_row(warps_, segments);
         i += kernels::block_size()) {
      gpu::prefetch(maxima_ + i);
    }
  }

  // By all threads of the last block. Moves the maxima to `to`, padded with NaN to a multiple of
  // four, and leaves the words zero. Returns the calling thread's share of the Partials.
  __device__ Partial collect(int segments, float* to) const {
    Partial total = Merge::identity();
#pragma unroll 1
    for (int i = kernels::thread_index(); i < warps_ || 4 * i < segments;
         i += kernels::block_size()) {
      const int wanted = segments - 4 * i;
      auto partial = gpu::same_bits<std::uint64_t>(Merge::identity());
      uint4 four{};
      do {
        partial = i < warps_ ? gpu::read_relaxed(partials_ + i) : partial;
        four = wanted > 0 ? gpu::read_relaxed(maxima_ + i) : four;
      } while (partial == 0 ||
               int{four.x != 0} + int{four.y != 0} + int{four.z != 0} + int{four.w != 0} <
                   min(wanted, 4));
      if (wanted > 0) {
        reinterpret_cast<uint4*>(to)[i] = {~four.x, ~four.y, ~four.z, ~four.w};
        maxima_[i] = {};
      }
      if (i < warps_) {
        partials_[i] = 0;
      }
      total = Merge::combine(total, gpu::same_bits<Partial>(partial));
    }
    return total;
  }

 private:
  uint4* maxima_;
  std::uint64_t* partials_;
  int warps_;
};

}  // namespace gpubench::softmax
