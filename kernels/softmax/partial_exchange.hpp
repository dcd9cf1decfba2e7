// An all-gather of Partials among the blocks that share a row, through global memory. A row has one
// word for each block, and one that counts the blocks that have finished reading. All are zero
// before and after a launch.
//
// A Partial is never all zero bits (a maximum of 0 comes with a sum of about 1 or more), so a word
// is its own flag and no fence is needed.
#pragma once

#include <cstdint>

#include <gpubench/gpu/relaxed.hpp>
#include <gpubench/gpu/warp.hpp>
#include <gpubench/gpu/words.hpp>

#include "kernels/softmax/partial.hpp"

namespace gpubench::softmax {

// All lanes of one warp of each block make every call together.
class PartialExchange {
 public:
  using Word = std::uint64_t;

  struct Result {
    Partial total;
    bool complete;
  };

  GPUBENCH_HOST_DEVICE static constexpr std::int64_t words_per_row(int slices) {
    return slices + 1;
  }

  __device__ PartialExchange(void* scratch, std::int64_t row, int slices)
      : words_(static_cast<Word*>(scratch) + row * words_per_row(slices)), slices_(slices) {}

  // Brings the words into L2, so that their miss overlaps the loads of the row.
  __device__ void prefetch() const {
    for (int word = gpu::own_lane(); word <= slices_; word += gpu::warp_size) {
      gpu::prefetch(words_ + word);
    }
  }

  __device__ void publish(int slice, Partial partial) const {
    if (gpu::own_lane() == 0) {
      write(slice, gpu::same_bits<Word>(partial));
    }
  }

  // Waits for the Partials of all slices and merges them. If one is still missing after `attempts`
  // reads, the result is not complete. Each block calls this once, after it has published.
  __device__ Result merge_all(int attempts) {
    Partial of_thread = Merge::identity();
    for (int base = 0; base < slices_ && saw_all_; base += 2 * gpu::warp_size) {
      const int slice = base + gpu::own_lane();
      Word low = 0;
      Word high = 0;
      saw_all_ = false;
      for (int attempt = 0; attempt < attempts && !saw_all_; ++attempt) {
        low = read_or_empty(slice);
        high = read_or_empty(slice + gpu::warp_size);
        saw_all_ = gpu::ballot(low == 0 || high == 0) == 0;
      }
      of_thread = Merge::combine(
          of_thread, Merge::combine(gpu::same_bits<Partial>(low), gpu::same_bits<Partial>(high)));
    }
    if (gpu::own_lane() == 0) {  // the count wraps to 0 at the last block
      finished_before_ = atomicInc(reinterpret_cast<unsigned*>(words_ + slices_), slices_ - 1);
    }
    return {.total = Merge::warp_reduce(of_thread), .complete = saw_all_};
  }

  // The last block to have finished reading zeroes the words. Call this at the kernel's end, so
  // that other work hides the latency of the count.
  __device__ void clear_if_last() const {
    if (static_cast<int>(gpu::shuffle(finished_before_, 0)) != slices_ - 1) {
      return;
    }
    for (int slice = gpu::own_lane(); slice < slices_; slice += gpu::warp_size) {
      // A Partial that this block has not seen may be in flight, and must not land after the zero.
      while (!saw_all_ && read(slice) == 0) {
      }
      write(slice, 0);
    }
  }

 private:
  __device__ Word read_or_empty(int slice) const {
    return slice < slices_ ? read(slice) : gpu::same_bits<Word>(Merge::identity());
  }

  __device__ Word read(int slice) const { return gpu::read_relaxed(words_ + slice); }
  __device__ void write(int slice, Word word) const { gpu::write_relaxed(words_ + slice, word); }

  Word* words_;
  int slices_;
  bool saw_all_ = true;
  unsigned finished_before_ = 0;
};

}  // namespace gpubench::softmax
