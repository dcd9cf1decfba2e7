// What the radix sort makes of a key. Its kernels see keys as unsigned Bits and learn their type at
// run time, so that each is compiled once for a width.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "kernels/primitives/radix_tile.hpp"

namespace gpubench::primitives {

// A key's ordinal is an unsigned number that sorts as the key does.
template <class Bits>
class KeyType {
 public:
  template <class T>
  static KeyType of(bool is_stable) {
    KeyType type;
    type.flipped_ = std::is_signed_v<T> ? sign_bit : 0;
    type.flipped_if_negative_ = std::is_floating_point_v<T> ? ~sign_bit : 0;
    type.zeros_tie_ = std::is_floating_point_v<T> && is_stable;
    return type;
  }

  __device__ Bits ordinal(Bits key) const { return flip_if_negative(key) ^ flipped_; }
  __device__ Bits key_of(Bits ordinal) const { return flip_if_negative(ordinal ^ flipped_); }

  // A stable sort must keep -0 and +0 in their order, so there -0 counts as +0. A caller that never
  // sorts stably saves that test.
  template <bool MayBeStable = true>
  __device__ Bits with_zeros_tied(Bits ordinal) const {
    return MayBeStable && zeros_tie_ && ordinal == ~sign_bit ? sign_bit : ordinal;
  }

  template <bool MayBeStable = true>
  __device__ Bits sorted_by(Bits key) const {
    return with_zeros_tied<MayBeStable>(ordinal(key));
  }

 private:
  static constexpr int width = 8 * sizeof(Bits);
  static constexpr Bits sign_bit = Bits{1} << (width - 1);

  __device__ Bits flip_if_negative(Bits key) const {
    const auto sign = static_cast<std::make_signed_t<Bits>>(key) >> (width - 1);
    return key ^ (static_cast<Bits>(sign) & flipped_if_negative_);
  }

  Bits flipped_ = 0;
  Bits flipped_if_negative_ = 0;
  bool zeros_tie_ = false;
};

__device__ inline int bits_needed(std::uint64_t number) {
  return 64 - __clzll(static_cast<long long>(number));
}

// Divides a range of ordinals into buckets of equal width. Ordinals beyond it count as its ends.
template <class Bits>
class BucketMap {
 public:
  BucketMap() = default;
  __device__ BucketMap(Bits low, Bits high, unsigned buckets)
      : low_(low), high_(high), dropped_bits_(std::max(bits_needed(high - low) - 32, 0)) {
    const std::uint64_t width = std::uint64_t{(high - low) >> dropped_bits_} + 1;
    scale_ =
        static_cast<unsigned>(std::min<std::uint64_t>((std::uint64_t{buckets} << 32) / width, ~0U));
  }

  __device__ unsigned bucket(Bits ordinal) const { return __umulhi(offset(ordinal), scale_); }

  // The place within that bucket, as a fraction of 2^32.
  __device__ unsigned fraction(Bits ordinal) const { return offset(ordinal) * scale_; }

 private:
  __device__ unsigned offset(Bits ordinal) const {
    const Bits offset = std::min(std::max(ordinal, low_), high_) - low_;
    return static_cast<unsigned>(sizeof(Bits) == 4 ? offset : offset >> dropped_bits_);
  }

  Bits low_;
  Bits high_;
  int dropped_bits_;
  unsigned scale_;
};

// The bits of a number by which one pass sorts. Earlier passes have sorted by the bits below them.
struct DigitPlace {
  int shift;
  int bits = digit_bits;

  template <class Number>
  __device__ unsigned digit_of(Number number) const {
    return static_cast<unsigned>(number >> shift) & ((1U << bits) - 1);
  }

  template <class Number>
  __device__ Number lower_bits_of(Number number) const {
    return number & ((Number{1} << shift) - 1);
  }
};

}  // namespace gpubench::primitives
