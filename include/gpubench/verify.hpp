// Compares every element of a result with a reference, where the data lives.
#pragma once

#include <cmath>
#include <limits>

#include <gpubench/findings.hpp>
#include <gpubench/parallel.hpp>

namespace gpubench {

// Integers must be exact. The absolute part covers only what is too small for the type: a larger
// one would pass an output of zeros wherever the true values are small.
template <class T>
inline constexpr Tolerance default_tolerance{};
template <>
inline constexpr Tolerance default_tolerance<f16>{0x1p-10, 0x1p-24};
template <>
inline constexpr Tolerance default_tolerance<bf16>{0x1p-7, 0x1p-126};
template <>
inline constexpr Tolerance default_tolerance<float>{1e-5, 0x1p-126};
template <>
inline constexpr Tolerance default_tolerance<double>{1e-12, 0x1p-1022};

namespace detail {

template <class Wide>
struct Tally {
  std::int64_t wrong;
  std::int64_t index;
  double error;
  Wide got;
  Wide expected;
};

struct KeepWorst {
  template <class Wide>
  GPUBENCH_HOST_DEVICE Tally<Wide> operator()(const Tally<Wide>& a, const Tally<Wide>& b) const {
    Tally<Wide> worst = b.error > a.error || (b.error == a.error && b.index < a.index) ? b : a;
    worst.wrong = a.wrong + b.wrong;
    return worst;
  }
};

template <class T, class Reference>
struct Judge {
  static constexpr bool exact = std::numeric_limits<T>::is_integer;
  using Wide = std::conditional_t<exact, T, double>;

  Buffer<T> values;
  Reference reference;
  Tolerance tolerance;
  double negligible;  // below this size, the absolute allowance outweighs the relative one

  GPUBENCH_HOST_DEVICE Tally<Wide> operator()(std::int64_t i) const {
    const auto got = convert<Wide>(values[i]);
    const auto expected = convert<Wide>(reference(i));
    const auto a = static_cast<double>(got);
    const auto b = static_cast<double>(expected);
    if (got == expected || (std::isnan(a) && std::isnan(b))) {
      return {0, i, 0, got, expected};
    }
    const double difference = exact ? fmax(fabs(a - b), 1.0) : fabs(a - b);
    if (!std::isfinite(difference)) {
      return {1, i, HUGE_VAL, got, expected};
    }
    const bool passes = difference <= tolerance.absolute + tolerance.relative * fabs(b);
    return {passes ? 0 : 1, i, difference / (fabs(b) + negligible), got, expected};
  }
};

template <class Wide>
Value as_value(Wide number) {
  if constexpr (std::is_integral_v<Wide>) {
    if (static_cast<double>(number) < 0x1p63) {
      return number;
    }
  }
  return static_cast<double>(number);
}

}  // namespace detail

// NaN matches only NaN, and an infinity only itself.
template <class T, class Reference>
Findings verify(Place place, Buffer<T> values, Reference reference,
                Tolerance tolerance = default_tolerance<T>) {
  using Judge = detail::Judge<T, Reference>;
  const double negligible = tolerance.relative > 0 ? tolerance.absolute / tolerance.relative : 0;
  const auto tally = fold(place, values.size(), detail::Tally<typename Judge::Wide>{0, 0, -1, 0, 0},
                          Judge{values, reference, tolerance, negligible}, detail::KeepWorst{});
  return {.checked = values.size(),
          .wrong = tally.wrong,
          .worst_index = tally.index,
          .worst_error = tally.error,
          .got = detail::as_value(tally.got),
          .expected = detail::as_value(tally.expected)};
}

}  // namespace gpubench
