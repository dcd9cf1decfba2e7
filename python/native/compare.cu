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

// E4M3 has no infinity, and one NaN of each sign.
GPUBENCH_HOST_DEVICE double fp8_value(std::uint8_t bits, int fraction_bits) {
  const int bias = fraction_bits == 3 ? 7 : 15;
  const int exponent = (bits & 0x7f) >> fraction_bits;
  const int fraction = bits & ((1 << fraction_bits) - 1);
  double size = ldexp(static_cast<double>(fraction + (exponent > 0 ? 1 << fraction_bits : 0)),
                      (exponent > 0 ? exponent : 1) - bias - fraction_bits);
  if ((bits & 0x7f) == 0x7f || exponent == 31) {
    size = fraction == 0 ? HUGE_VAL : NAN;
  }
  return bits < 0x80 ? size : -size;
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
    case Number::e5m2:
      return fp8_value(element_at<std::uint8_t>(elements, i),
                       elements.number == Number::e4m3 ? 3 : 2);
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
  const double negligible = tolerance.relative > 0 ? tolerance.absolute / tolerance.relative : 0;
  const detail::SampledRows indices(values.size, sample.row_length, {sample.key});
  const auto tally = fold(place, reference.size, detail::Tally<Wide>{0, 0, -1, 0, 0},
                          WideningJudge<Wide>{values, indices, reference, tolerance, negligible},
                          detail::KeepWorst{});
  return {.checked = reference.size,
          .wrong = tally.wrong,
          .worst_index = tally.index,
          .worst_error = tally.error,
          .got = tally.got,
          .expected = tally.expected,
          .data = values.data};
}

struct Squares {
  double sum;
  double count;

  GPUBENCH_HOST_DEVICE Squares operator+(const Squares& other) const {
    return {sum + other.sum, count + other.count};
  }
};

struct OrdinarySquare {
  Elements values;

  GPUBENCH_HOST_DEVICE Squares operator()(std::int64_t i) const {
    const double value = real_at(values, i);
    // Masks, from -10,000 down as a type rounds it, would excuse any error in the other elements.
    return value > -8192 && value < 1e30 ? Squares{value * value, 1} : Squares{0, 0};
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

double root_mean_square(Place place, const Elements& values) {
  const Squares squares = fold(place, values.size, Squares{0, 0}, OrdinarySquare{values}, Sum{});
  return squares.count > 0 ? std::sqrt(squares.sum / squares.count) : 0;
}

}  // namespace gpubench::python
