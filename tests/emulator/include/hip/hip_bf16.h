// Stands in for HIP's header.
#pragma once

#include <hip/hip_runtime.h>

class __hip_bfloat16 {
 public:
  __hip_bfloat16() = default;
  __hip_bfloat16(float value) {
    const unsigned bits = __float_as_uint(value);
    bits_ = value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
  operator float() const { return __uint_as_float(unsigned{bits_} << 16); }

 private:
  std::uint16_t bits_;
};

struct alignas(4) __hip_bfloat162 {
  __hip_bfloat16 x, y;
};

inline __hip_bfloat162 __float22bfloat162_rn(float2 pair) {
  return {pair.x, pair.y};
}
