// Scalar functions without branches or library calls, so that loops over them vectorise at -O3
// on any instruction set.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <gpubench/types.hpp>

namespace gpubench::softmax::host {

inline std::uint32_t bits_of(float value) {
  return std::bit_cast<std::uint32_t>(value);
}

inline float float_of(std::uint32_t bits) {
  return std::bit_cast<float>(bits);
}

// `?:` would become a branch around floating-point operations, which might trap.
inline std::uint32_t bit_select(bool condition, std::uint32_t if_true, std::uint32_t if_false) {
  const std::uint32_t mask = 0U - static_cast<std::uint32_t>(condition);
  return (if_true & mask) | (if_false & ~mask);
}

// exp(x) = 2^n exp(r) with |r| <= ln(2) / 2, and exp(r) from its Taylor series. Gives 0 below -87
// and infinity above 88; NaN stays NaN.
inline float vector_exp(float x) {
  constexpr float rounder = 0x1.8p23F;     // adding this leaves the nearest integer in the low bits
  constexpr float ln2_high = 0x1.62ep-1F;  // short enough that n * ln2_high is exact
  constexpr auto ln2_low = static_cast<float>(0.6931471805599453 - ln2_high);
  const float rounded = x * 1.442695F + rounder;
  const float n = rounded - rounder;
  const float r = x - n * ln2_high - n * ln2_low;
  const float r2 = r * r;
  const float high_terms = 1.0F / 24 + r * (1.0F / 120) + r2 * (1.0F / 720);
  const float series = 1.0F + r + r2 * (0.5F + r * (1.0F / 6) + r2 * high_terms);
  const float power = float_of((bits_of(rounded) + 127U) << 23);
  return float_of(
      bit_select(x < -87.0F, 0U, bit_select(x > 88.0F, 0x7f800000U, bits_of(series * power))));
}

template <class T>
float load(const T* from) {
  if constexpr (std::is_same_v<T, float>) {
    return *from;
  } else {
    std::uint16_t narrow = 0;
    std::memcpy(&narrow, static_cast<const void*>(from), sizeof(narrow));
    const std::uint32_t bits = narrow;
    if constexpr (std::is_same_v<T, bf16>) {
      return float_of(bits << 16);
    }
    const auto magnitude = static_cast<std::int32_t>(bits & 0x7fffU);
    const std::uint32_t rebias = bit_select(magnitude >= 0x7c00, 224U << 23, 112U << 23);
    const std::uint32_t normal = ((bits & 0x7fffU) << 13) + rebias;
    const std::uint32_t subnormal = bits_of(static_cast<float>(magnitude) * 0x1p-24F);
    return float_of(bit_select(magnitude < 0x400, subnormal, normal) | (bits & 0x8000U) << 16);
  }
}

// Rounds to nearest even. `value` is a probability or NaN, so has neither sign nor overflow.
template <class T>
void store_probability(T* to, float value) {
  if constexpr (std::is_same_v<T, float>) {
    *to = value;
  } else {
    const std::uint32_t bits = bits_of(value) & 0x7fffffffU;
    std::uint32_t rounded = 0;
    if constexpr (std::is_same_v<T, bf16>) {
      rounded = (bits + 0x7fffU + (bits >> 16 & 1U)) >> 16;
    } else {
      const std::uint32_t normal = (bits - (112U << 23) + 0xfffU + (bits >> 13 & 1U)) >> 13;
      const std::uint32_t subnormal = bits_of(value + 0.5F) - bits_of(0.5F);  // in steps of 2^-24
      rounded = bit_select(value < 0x1p-14F, subnormal, normal);
    }
    const bool is_nan = static_cast<std::int32_t>(bits) > 0x7f800000;
    const auto narrow = static_cast<std::uint16_t>(bit_select(is_nan, 0x7fffU, rounded));
    std::memcpy(static_cast<void*>(to), &narrow, sizeof(narrow));
  }
}

}  // namespace gpubench::softmax::host
