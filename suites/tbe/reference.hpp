// What the references use. They work in double precision, and share no code with the kernels.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "suites/tbe/lookups.hpp"

namespace gpubench::tbe::reference {

// One id's part in a sum.
struct Term {
  std::int64_t element;  // where its row begins
  double scale;
  int table = 0;
  bool is_repeat = false;  // of another in its sum
};

// By a hash table with linear probing: every request of a case is checked, and a sort for each bag
// would take most of that time.
inline void mark_repeats(std::span<Term> terms) {
  std::vector<const Term*> seen(std::bit_ceil(4 * terms.size()));
  for (Term& term : terms) {
    const RandomBits hash{std::bit_cast<std::uint64_t>(term.scale)};
    for (std::size_t slot = hash(term.element);; ++slot) {
      const Term*& other = seen[slot & (seen.size() - 1)];
      term.is_repeat =
          other != nullptr && other->element == term.element && other->scale == term.scale;
      if (other == nullptr || term.is_repeat) {
        other = &term;
        break;
      }
    }
  }
}

// A value, and how far float arithmetic may stray from it.
struct Estimate {
  double value;
  double error_bound;

  // verify() has one tolerance for all elements, so each one's own bound is taken off here.
  GPUBENCH_HOST_DEVICE double nearest_to(double got) const {
    return fmin(fmax(got, value - error_bound), value + error_bound);
  }
};

// Each addition errs by up to half a unit of the sum so far, and the errors add like a random walk.
// The bound is over ten deviations of that, yet a hundredth of one term in a sum of 10,000.
// A repeated term may round the same way each time, so those errors are allowed to add up.
template <class ValueAt>
GPUBENCH_HOST_DEVICE Estimate sum_of(const Term* begin, const Term* end, std::int64_t column,
                                     const ValueAt& value_at) {
  double sum = 0;
  double squares = 0;
  double peak = 0;
  double repeats = 0;
  for (const Term* term = begin; term != end; ++term) {
    const double part = term->scale * convert<double>(value_at(term->element + column));
    sum += part;
    squares += part * part;
    peak = fmax(peak, fabs(sum));
    repeats += term->is_repeat ? 1 : 0;
  }
  const double walk = 0x1p-22 * sqrt(static_cast<double>(end - begin)) * (peak + sqrt(squares));
  return {sum, walk + 0x1p-24 * repeats * peak};
}

// For a result that is rounded to each of these types, at worst to its farther neighbour.
inline Tolerance rounding_error(std::initializer_list<Type> types, bool is_stochastic = false) {
  constexpr std::array half_units{0.0, 0x1p-11, 0x1p-8};
  Tolerance tolerance{0x1p-22, 0x1p-126};
  for (const Type type : types) {
    tolerance.relative += half_units.at(static_cast<std::size_t>(type)) * (is_stochastic ? 2 : 1);
    tolerance.absolute += type == Type::f16 ? 0x1p-24 : 0;
  }
  return tolerance;
}

// What each id's row, or gradient, is multiplied by.
inline std::vector<double> scales_of(const Lookups& lookups, Place place) {
  const Int64s& offsets = lookups.pool.bags().offsets;
  std::vector<float> weights(offsets.back(), 1);
  if (const float* given = lookups.request(0).weights) {
    copy_and_wait(place, weights.data(), given, weights.size() * sizeof(float));
  }
  std::vector<double> scales(weights.begin(), weights.end());
  if (lookups.workload.pooling == Pooling::mean) {
    for_each_id(lookups.pool.bags(),
                [&](std::int64_t /*table*/, std::int64_t bag, std::int64_t position) {
                  scales[position] /= static_cast<double>(offsets[bag + 1] - offsets[bag]);
                });
  }
  return scales;
}

// The last table that begins at or before `wanted`, by this member of its description.
template <class Description, class Member>
GPUBENCH_HOST_DEVICE const Description* table_at(const Description* tables, int count,
                                                 std::int64_t wanted, Member Description::* first) {
  while (count > 1) {
    const int half = count / 2;
    const bool is_later = tables[half].*first <= wanted;
    tables += is_later ? half : 0;
    count = is_later ? count - half : half;
  }
  return tables;
}

}  // namespace gpubench::tbe::reference
