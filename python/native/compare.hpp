// Compares a result with its reference, where both have types that are known only at run time.
#pragma once

#include <vector>

#include <gpubench/findings.hpp>
#include <gpubench/memory.hpp>

#include "python/native/scale.hpp"

namespace gpubench::python {

enum class Number { f16, bf16, f32, f64, e4m3, e5m2, signed_integer, unsigned_integer, other };

// Numbers that lie side by side. Those of the kind `other` cannot be compared.
struct Elements {
  void* data;
  std::int64_t size;
  std::size_t element_bytes;
  Number number;
};

// The rows that expect_sampled_rows() takes. With one row, that is every element.
struct RowSample {
  std::int64_t row_length;
  std::uint64_t key;
};

std::vector<std::int64_t> sampled_rows(std::int64_t size, RowSample sample);

// Judges as verify() does. The reference holds those rows, or as many of their first elements as
// are to be judged.
Findings compare(Place place, const Elements& values, RowSample sample, const Elements& reference,
                 Tolerance tolerance);

// The factor by which the values exceed the reference throughout, as a least-squares fit gives it.
struct ScaleError {
  double share;            // 0.01 for 1% too large
  double effective_count;  // of the elements that it rests on, where a few large ones count as few
};

// Of the elements whose reference is at most `limit` in size.
ScaleError scale_error(Place place, const Elements& values, RowSample sample,
                       const Elements& reference, double limit);

Magnitudes magnitudes_up_to(Place place, const Elements& values, double limit);

}  // namespace gpubench::python
