// The typical size of a reference's elements, by which the default tolerance is scaled.
#pragma once

#include <functional>

namespace gpubench::python {

// Of the elements whose absolute value is at most some limit. NaN is never among them.
struct Magnitudes {
  double count;
  double nonzero;
  double largest;
  double relative_squares;  // the sum of (element / limit)², which cannot overflow
};

using MagnitudesUpTo = std::function<Magnitudes(double limit)>;

// The root mean square, without masks and outliers: they would excuse any error in the other
// elements. Neither is known by its value, so the result scales with the elements. It is 0 if no
// element is finite.
double trimmed_rms(const MagnitudesUpTo& up_to);

}  // namespace gpubench::python
