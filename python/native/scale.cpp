#include "python/native/scale.hpp"

#include <cmath>
#include <limits>

namespace gpubench::python {
namespace {

constexpr double mask_spread = 4;  // the sum of a few masks is still one
constexpr double mask_gap = 32;
constexpr double outlier_factor = 16;
constexpr double max_outlier_share = 0.1;

// Masks may be most of the elements, but are all of about one size, with nothing just below it.
Magnitudes without_masks(const MagnitudesUpTo& up_to, Magnitudes kept) {
  while (kept.nonzero > 0) {
    const Magnitudes rest = up_to(kept.largest / mask_spread);
    if (rest.nonzero == 0 || rest.largest > kept.largest / mask_gap) {
      break;
    }
    kept = rest;
  }
  return kept;
}

// The size above which an element is an outlier: a multiple of the 90th percentile, which is
// rounded up to a power of two. Zeros have no say, or a sparse tensor would be all outliers.
double outlier_limit(const MagnitudesUpTo& up_to, const Magnitudes& kept) {
  const auto covers_most = [&](double size) {
    return up_to(size).nonzero >= (1 - max_outlier_share) * kept.nonzero;
  };
  if (!covers_most(kept.largest / outlier_factor)) {
    return kept.largest;
  }
  using Limits = std::numeric_limits<double>;
  int too_low = Limits::min_exponent - Limits::digits - 1;
  int enough = std::ilogb(kept.largest);
  while (enough - too_low > 1) {
    const int middle = too_low + (enough - too_low) / 2;
    (covers_most(std::ldexp(1.0, middle)) ? enough : too_low) = middle;
  }
  return std::min(kept.largest, std::ldexp(outlier_factor, enough));
}

}  // namespace

OrdinarySize ordinary_size(const MagnitudesUpTo& up_to) {
  const Magnitudes kept = without_masks(up_to, up_to(std::numeric_limits<double>::max()));
  if (kept.nonzero == 0) {
    return {0, 0};
  }
  const double limit = outlier_limit(up_to, kept);
  const Magnitudes ordinary = up_to(limit);
  return {limit * std::sqrt(ordinary.relative_squares / ordinary.count), limit};
}

}  // namespace gpubench::python
