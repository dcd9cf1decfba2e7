#include <cstring>

#include <gpubench/detail/fp8.hpp>
#include <gpubench/verify.hpp>

#include "python/native/compare.hpp"

namespace gpubench::python {
namespace {

template <class T>
GPUBENCH_HOST_DEVICE T element_at(const Elements& elements, std::int64_t i) {
  return static_cast<const T*>(elements.data)[i];
}

GPUBENCH_HOST_DEVICE std::int64_t integer_at(const Elements& elements, std::int64_t i) {
  const bool is_signed = elements.number == Number::signed_integer;
  switch (elements.element_bytes) {
    case 1:
      return is_signed ? std::int64_t{element_at<std::int8_t>(elements, i)}
                       : element_at<std::uint8_t>(elements, i);
    case 2:
      return is_signed ? std::int64_t{element_at<std::int16_t>(elements, i)}
                       : element_at<std::uint16_t>(elements, i);
    case 4:
      return is_signed ? std::int64_t{element_at<std::int32_t>(elements, i)}
                       : element_at<std::uint32_t>(elements, i);
    default:
      return element_at<std::int64_t>(elements, i);
  }
}

// E5M2 is the high byte of an f16.
GPUBENCH_HOST_DEVICE f16 widened_e5m2(std::uint8_t byte) {
  const auto bits = static_cast<std::uint16_t>(byte << 8);
  f16 value;
  memcpy(static_cast<void*>(&value), &bits, sizeof bits);
  return value;
}

GPUBENCH_HOST_DEVICE double real_at(const Elements& elements, std::int64_t i) {
  switch (elements.number) {
    case Number::f16:
      return convert<double>(element_at<f16>(elements, i));
    case Number::bf16:
      return convert<double>(element_at<bf16>(elements, i));
    case Number::f32:
      return element_at<float>(elements, i);
    case Number::f64:
      return element_at<double>(elements, i);
    case Number::e4m3:
      return static_cast<double>(element_at<Fp8>(elements, i));
    case Number::e5m2:
      return convert<double>(widened_e5m2(element_at<std::uint8_t>(elements, i)));
    case Number::unsigned_integer:
      return static_cast<double>(static_cast<std::uint64_t>(integer_at(elements, i)));
    default:
      return static_cast<double>(integer_at(elements, i));
  }
}

// Widens one element of each side, and leaves the verdict to the judge of C++ bodies.
template <class Wide>
struct WideningJudge {
  Elements values;
  detail::SampledRows indices;
  Elements reference;
  Tolerance tolerance;
  double negligible;

  GPUBENCH_HOST_DEVICE static Wide at(const Elements& elements, std::int64_t i) {
    if constexpr (std::is_integral_v<Wide>) {
      return integer_at(elements, i);
    } else {
      return real_at(elements, i);
    }
  }

  GPUBENCH_HOST_DEVICE detail::Tally<Wide> operator()(std::int64_t n) const {
    const std::int64_t i = indices(n);
    Wide got = at(values, i);
    Wide expected = at(reference, n);
    const detail::Judge<Wide, detail::EveryElement, detail::ElementOf<Wide>> judge{
        {&got, 1}, {}, {{&expected, 1}}, tolerance, negligible};
    detail::Tally<Wide> tally = judge(0);
    tally.index = i;
    return tally;
  }
};

template <class Wide>
Findings compare_as(Place place, const Elements& values, RowSample sample,
                    const Elements& reference, Tolerance tolerance) {
  const detail::SampledRows indices(values.size, sample.row_length, {sample.key});
  return detail::findings_of<Wide>(place, values.data, reference.size,
                                   WideningJudge<Wide>{values, indices, reference, tolerance,
                                                       detail::negligible_size(tolerance)});
}

struct MagnitudeOf {
  Elements values;
  double limit;

  GPUBENCH_HOST_DEVICE Magnitudes operator()(std::int64_t i) const {
    const double size = fabs(real_at(values, i));
    const double share = size / limit;
    return size <= limit ? Magnitudes{1, size > 0 ? 1.0 : 0.0, size, share * share} : Magnitudes{};
  }
};

struct JoinMagnitudes {
  GPUBENCH_HOST_DEVICE Magnitudes operator()(const Magnitudes& a, const Magnitudes& b) const {
    return {a.count + b.count, a.nonzero + b.nonzero, Largest{}(a.largest, b.largest),
            a.relative_squares + b.relative_squares};
  }
};

struct ScaleSums {
  double error_times_expected;
  double squares;
  double fourth_powers;
};

struct ScaleSumsOf {
  Elements values;
  detail::SampledRows indices;
  Elements reference;
  double limit;

  GPUBENCH_HOST_DEVICE ScaleSums operator()(std::int64_t n) const {
    const double expected = real_at(reference, n);
    const double error = real_at(values, indices(n)) - expected;
    const double square = expected * expected;
    return std::isfinite(error) && fabs(expected) <= limit
               ? ScaleSums{error * expected, square, square * square}
               : ScaleSums{};
  }
};

struct AddScaleSums {
  GPUBENCH_HOST_DEVICE ScaleSums operator()(const ScaleSums& a, const ScaleSums& b) const {
    return {a.error_times_expected + b.error_times_expected, a.squares + b.squares,
            a.fourth_powers + b.fourth_powers};
  }
};

bool holds_integers(const Elements& elements) {
  return elements.number == Number::signed_integer || elements.number == Number::unsigned_integer;
}

}  // namespace

std::vector<std::int64_t> sampled_rows(std::int64_t size, RowSample sample) {
  const detail::SampledRows indices(size, sample.row_length, {sample.key});
  std::vector<std::int64_t> rows(indices.taken);
  for (std::int64_t row = 0; row < indices.taken; ++row) {
    rows[row] = indices(row * sample.row_length) / sample.row_length;
  }
  return rows;
}

Findings compare(Place place, const Elements& values, RowSample sample, const Elements& reference,
                 Tolerance tolerance) {
  return holds_integers(values) && holds_integers(reference)
             ? compare_as<std::int64_t>(place, values, sample, reference, tolerance)
             : compare_as<double>(place, values, sample, reference, tolerance);
}

ScaleError scale_error(Place place, const Elements& values, RowSample sample,
                       const Elements& reference, double limit) {
  const detail::SampledRows indices(values.size, sample.row_length, {sample.key});
  const ScaleSums sums = fold(place, reference.size, ScaleSums{},
                              ScaleSumsOf{values, indices, reference, limit}, AddScaleSums{});
  if (sums.fourth_powers == 0) {
    return {0, 1};
  }
  return {sums.error_times_expected / sums.squares,
          sums.squares * sums.squares / sums.fourth_powers};
}

Magnitudes magnitudes_up_to(Place place, const Elements& values, double limit) {
  return fold(place, values.size, Magnitudes{}, MagnitudeOf{values, limit}, JoinMagnitudes{});
}

}  // namespace gpubench::python
