// Compares every element of a result with a reference, where the data lives.
#pragma once

#include <cmath>
#include <limits>

#include <gpubench/findings.hpp>
#include <gpubench/generators.hpp>
#include <gpubench/parallel.hpp>

namespace gpubench {

// What a check allows unless it is told otherwise. Integers must be exact. The absolute part covers
// only what is too small for the type: a larger one would pass an output of zeros wherever the true
// values are small.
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

// Keeps the first wrong element or, if there is none, the least accurate one.
struct KeepWorst {
  template <class Wide>
  GPUBENCH_HOST_DEVICE Tally<Wide> operator()(const Tally<Wide>& a, const Tally<Wide>& b) const {
    const double a_rank = a.wrong > 0 ? HUGE_VAL : a.error;
    const double b_rank = b.wrong > 0 ? HUGE_VAL : b.error;
    Tally<Wide> worst = b_rank > a_rank || (b_rank == a_rank && b.index < a.index) ? b : a;
    worst.wrong = a.wrong + b.wrong;
    return worst;
  }
};

template <class T>
struct ElementOf {
  Buffer<T> buffer;

  GPUBENCH_HOST_DEVICE T operator()(std::int64_t i) const { return buffer[i]; }
};

template <class Reference>
struct ByRowAndColumn {
  Reference reference;
  std::int64_t length;

  GPUBENCH_HOST_DEVICE auto operator()(std::int64_t i) const {
    return reference(i / length, i % length);
  }
};

// These two give the index of the n-th element to be judged.
struct EveryElement {
  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t n) const { return n; }
};

// One row from each of `taken` equal parts.
struct SampledRows {
  SampledRows(std::int64_t size, std::int64_t row_length, RandomBits random)
      : length(row_length), bits(random) {
    if (row_length < 1 || size % row_length != 0) {
      throw std::invalid_argument("expect_sampled_rows() needs a buffer of whole rows");
    }
    rows = size / row_length;
    taken = std::min<std::int64_t>(rows, 64);
  }

  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t n) const {
    const std::int64_t part = n / length;
    const std::int64_t first = part * rows / taken;
    const std::int64_t span = (part + 1) * rows / taken - first;
    const auto chosen = first + static_cast<std::int64_t>(bits(part) % span);
    return (part == 0 ? 0 : (part == taken - 1 ? rows - 1 : chosen)) * length + n % length;
  }

  std::int64_t length;
  RandomBits bits;
  std::int64_t rows;
  std::int64_t taken;
};

template <class T, class Indices, class Reference>
struct Judge {
  static constexpr bool exact = std::numeric_limits<T>::is_integer;
  using Wide = std::conditional_t<exact, T, double>;

  Buffer<T> values;
  Indices indices;
  Reference reference;
  Tolerance tolerance;
  double negligible;  // below this size, the absolute allowance outweighs the relative one

  GPUBENCH_HOST_DEVICE Tally<Wide> operator()(std::int64_t n) const {
    const std::int64_t i = indices(n);
    const auto got = convert<Wide>(values[i]);
    const auto expected = convert<Wide>(reference(i));
    const auto a = static_cast<double>(got);
    const auto b = static_cast<double>(expected);
    if (got == expected) {
      return {0, i, 0, got, expected};
    }
    if (std::isnan(a) && std::isnan(b)) {
      // Ranks below every number, so it is reported only if the whole reference is NaN.
      return {0, i, -0.5, got, expected};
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

// For Judge::negligible.
inline double negligible_size(Tolerance tolerance) {
  return tolerance.relative > 0 ? tolerance.absolute / tolerance.relative : 0;
}

// Sums up judge(0), ..., judge(count - 1), each a Tally<Wide>, on the elements that begin at
// `data`.
template <class Wide, class Judging>
Findings findings_of(Place place, const void* data, std::int64_t count, Judging judge) {
  const auto tally = fold(place, count, Tally<Wide>{0, 0, -1, 0, 0}, judge, KeepWorst{});
  return {.checked = count,
          .wrong = tally.wrong,
          .worst_index = tally.index,
          .worst_error = tally.error,
          .got = as_value(tally.got),
          .expected = as_value(tally.expected),
          .data = data};
}

template <class T, class Indices, class Reference>
Findings verify_at(Place place, Buffer<T> values, std::int64_t count, Indices indices,
                   Reference reference, Tolerance tolerance) {
  using Judging = Judge<T, Indices, Reference>;
  return findings_of<typename Judging::Wide>(
      place, values.data(), count,
      Judging{values, indices, reference, tolerance, negligible_size(tolerance)});
}

}  // namespace detail

// Compares element i with reference(i), for use in Case::check(). NaN matches only NaN, and an
// infinity only itself. It waits for the GPU.
template <class T, class Reference>
Findings verify(Place place, Buffer<T> values, Reference reference,
                Tolerance tolerance = default_tolerance<T>) {
  return detail::verify_at(place, values, values.size(), detail::EveryElement{}, reference,
                           tolerance);
}

}  // namespace gpubench
