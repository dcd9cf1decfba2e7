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

struct OrdinarySize {
  double rms;
  double limit;  // anything larger is a mask or an outlier
};

// Without masks and outliers: they would excuse any error in the other elements. Neither is known
// by its value, so the result scales with the elements. It is 0 if no element is finite.
OrdinarySize ordinary_size(const MagnitudesUpTo& up_to);

}  // namespace gpubench::python
