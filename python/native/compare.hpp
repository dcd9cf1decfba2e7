// Compares a result with its reference, where both have types that are known only at run time.
#pragma once

#include <gpubench/findings.hpp>
#include <gpubench/memory.hpp>

namespace gpubench::python {

enum class Number { f16, bf16, f32, f64, e4m3, e5m2, signed_integer, unsigned_integer, other };

// Numbers that lie side by side. Those of the kind `other` cannot be compared.
struct Elements {
  void* data;
  std::int64_t size;
  std::size_t element_bytes;
  Number number;
};

// Judges as verify() does. The reference must have at least as many elements.
Findings compare(Place place, const Elements& values, const Elements& reference,
                 Tolerance tolerance);

// Of the elements that are smaller than 1e30; 0 if there are none.
double root_mean_square(Place place, const Elements& values);

}  // namespace gpubench::python
