// The 8-bit digits of a radix pass, and how the lanes of a warp compare theirs.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/common/scan.hpp"
#include "kernels/primitives/pack_ops.hpp"

namespace gpubench::primitives {

inline constexpr int digit_bits = 8;
inline constexpr int radix = 1 << digit_bits;

inline constexpr int radix_threads = 512;
inline constexpr int resident_radix_blocks = 2;  // on a multiprocessor
inline constexpr int radix_warps = radix_threads / gpu::warp_size;

// Thread d looks after digit d.
__device__ inline bool has_digit() {
  return thread_index() < radix;
}

// By the whole block: the sum over the lower digits. It has one barrier, and needs another before a
// second call.
template <class Count>
__device__ Count sum_of_lower_digits(Count of_digit) {
  return block_exclusive_scan<Sum<Count>, radix, radix_threads>(of_digit).prefix;
}

// The digits of a thread's items, four to a register.
template <int Rows>
class Digits {
 public:
  // Once for each row. The digit must be below `radix`.
  __device__ void set(int row, unsigned digit) { words_[row / 4] += digit << 8 * (row % 4); }

  __device__ void set_to_highest(int row) { words_[row / 4] |= 0xffU << 8 * (row % 4); }

  __device__ unsigned operator[](int row) const {
    return __byte_perm(words_[row / 4], 0, 0x4440 + row % 4);
  }

 private:
  unsigned words_[(Rows + 3) / 4] = {};
};

using LaneMask = std::conditional_t<gpu::warp_size == 32, std::uint32_t, std::uint64_t>;

__device__ inline LaneMask lanes_where(bool vote) {
  return static_cast<LaneMask>(gpu::ballot(vote));
}

__device__ inline unsigned lane_count(LaneMask lanes) {
  return gpu::warp_size == 32 ? __popc(static_cast<unsigned>(lanes)) : __popcll(lanes);
}

__device__ inline unsigned earlier_lane_count(LaneMask lanes) {
  return lane_count(lanes & ((LaneMask{1} << gpu::own_lane()) - 1));
}

__device__ inline int highest_lane(LaneMask lanes) {
  return gpu::warp_size == 32 ? 31 - __clz(static_cast<int>(lanes))
                              : 63 - __clzll(static_cast<long long>(lanes));
}

__device__ inline LaneMask lanes_with_same_bit(unsigned digit, unsigned bit) {
#if defined(__CUDA_ARCH__)
  // nvcc makes twice as many instructions of the plain code below.
  unsigned same;
  asm volatile(
      "{ .reg .pred is_set; setp.ne.u32 is_set, %1, 0; vote.sync.ballot.b32 %0, is_set, -1;"
      "  @!is_set not.b32 %0, %0; }"
      : "=r"(same)
      : "r"(digit & bit));
  return same;
#else
  const LaneMask set = lanes_where((digit & bit) != 0);
  return (digit & bit) != 0 ? set : ~set;
#endif
}

// A vote on each bit. CUDA's match instruction is slower when many digits differ.
__device__ inline LaneMask lanes_with_same(unsigned digit) {
  LaneMask same = ~LaneMask{0};
#pragma unroll
  for (int bit = 0; bit < digit_bits; ++bit) {
    same &= lanes_with_same_bit(digit, 1U << bit);
  }
  return same;
}

}  // namespace gpubench::primitives
