// Where the blocks that share a row exchange their Partials: one word of global memory for each,
// and one that counts those that have left. All zero before and after.
//
// A Partial is never all zero bits (a maximum of 0 comes with a sum of about 1 or more), so a word
// is its own flag and no fence is needed.
#pragma once

#include <cstdint>

#include <gpubench/gpu/warp.hpp>

#include "kernels/softmax/partial.hpp"

namespace gpubench::softmax {

class Board {
 public:
  using Word = std::uint64_t;

  GPUBENCH_HOST_DEVICE static constexpr std::int64_t words_per_row(int slices) {
    return slices + 1;
  }

  __device__ Board(void* scratch, std::int64_t row, int slices)
      : words_(static_cast<Word*>(scratch) + row * words_per_row(slices)), slices_(slices) {}

  __device__ void post(int slice, Partial partial) const { write(slice, same_bits<Word>(partial)); }

  // Thread t fetches the Partial of slice t, or the empty one if there is no such slice. Returns
  // false if it was still not posted after `attempts` reads.
  __device__ bool fetch(Partial& partial, int attempts) const {
    partial = Partial::empty();
    const auto slice = static_cast<int>(threadIdx.x);
    if (slice >= slices_) {
      return true;
    }
    for (int attempt = 0; attempt < attempts; ++attempt) {
      const Word word = read(slice);
      if (word != 0) {
        partial = same_bits<Partial>(word);
        return true;
      }
    }
    return false;
  }

  // Brings the board into L2, so that its miss overlaps the loads of the row.
  __device__ void prefetch() const {
#if defined(__CUDA_ARCH__)
    if (static_cast<int>(threadIdx.x) <= slices_) {
      asm volatile(
          "prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(words_ + threadIdx.x)));
    }
#endif
  }

  // Each block calls this once, after its post and a barrier that follows its fetches. The result
  // is for clear_if_last(); work placed between the two hides the atomic's latency.
  __device__ unsigned leave() const {
    auto* const departures = reinterpret_cast<unsigned*>(words_ + slices_);
    return threadIdx.x == 0 ? atomicInc(departures, slices_ - 1) : 0;  // wraps to 0 at the last
  }

  __device__ void clear_if_last(unsigned left_before, bool fetched_all) const {
    if (threadIdx.x >= gpu::warp_size ||
        static_cast<int>(gpu::shuffle(left_before, 0)) != slices_ - 1) {
      return;
    }
    for (auto slice = static_cast<int>(threadIdx.x); slice < slices_; slice += gpu::warp_size) {
      // A post that this block has not seen may still be on its way, and must not land later.
      while (!fetched_all && read(slice) == 0) {
      }
      write(slice, 0);
    }
  }

 private:
  // Relaxed atomic accesses at device scope.
  __device__ Word read(int slice) const {
#if defined(GPUBENCH_HIP)
    return __hip_atomic_load(words_ + slice, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
    Word word;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(word) : "l"(words_ + slice) : "memory");
    return word;
#endif
  }

  __device__ void write(int slice, Word word) const {
#if defined(GPUBENCH_HIP)
    __hip_atomic_store(words_ + slice, word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(words_ + slice), "l"(word) : "memory");
#endif
  }

  Word* words_;
  int slices_;
};

}  // namespace gpubench::softmax
