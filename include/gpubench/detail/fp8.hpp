// The 8-bit float E4M3 of the Open Compute Project, on every backend.
#pragma once

#include <cmath>

#include <gpubench/backend.hpp>
#include <gpubench/types.hpp>

namespace gpubench {

// Has no infinity; all ones in the low seven bits are NaN. The conversions are exact, not fast.
class Fp8 {
 public:
  Fp8() = default;

  // Rounds to nearest even, and saturates at 448.
  GPUBENCH_HOST_DEVICE explicit Fp8(float value) {
    const float size = fminf(fabsf(value), 448);
    int exponent = 0;
    frexpf(fmaxf(size, 0x1p-6F), &exponent);
    const auto steps = static_cast<int>(rintf(ldexpf(size, 4 - exponent)));
    const int magnitude = std::isnan(value) ? 0x7f : (exponent + 5) * 8 + steps;
    bits_ = static_cast<std::uint8_t>(magnitude | (std::signbit(value) ? 0x80 : 0));
  }

  GPUBENCH_HOST_DEVICE explicit operator float() const {
    const int exponent = bits_ >> 3 & 15;
    const int steps = exponent == 0 ? 2 * (bits_ & 7) : 8 + (bits_ & 7);
    const float size =
        (bits_ & 0x7f) == 0x7f ? NAN : static_cast<float>(steps << exponent) * 0x1p-10F;
    return (bits_ & 0x80) == 0 ? size : -size;
  }

  GPUBENCH_HOST_DEVICE explicit operator double() const { return static_cast<float>(*this); }

 private:
  std::uint8_t bits_;
};

template <>
inline constexpr std::string_view type_name<Fp8> = "fp8";

}  // namespace gpubench
