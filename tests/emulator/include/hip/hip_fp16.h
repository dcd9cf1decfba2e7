// Stands in for HIP's header.
#pragma once

#include <hip/hip_runtime.h>

class __half {
 public:
  __half() = default;
  __half(float value) : value_(static_cast<_Float16>(value)) {}
  operator float() const { return value_; }

 private:
  _Float16 value_;
};

struct alignas(4) __half2 {
  __half x, y;
};

inline float __low2float(__half2 pair) {
  return pair.x;
}
inline float __high2float(__half2 pair) {
  return pair.y;
}
inline __half2 __float22half2_rn(float2 pair) {
  return {pair.x, pair.y};
}
