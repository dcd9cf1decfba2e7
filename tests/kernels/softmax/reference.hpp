// Softmax and top-k by their definitions, in double, and the comparison of results with them.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "tests/kernels/softmax/inputs.hpp"

namespace gpubench::softmax::test {

template <class T>
double widen(T value) {
  return static_cast<float>(value);
}

// The arithmetic's error, plus one rounding to T. Zero and NaN must be exact.
template <class T>
bool is_close(T got, double expected) {
  if (std::isnan(expected)) {
    return std::isnan(widen(got));
  }
  constexpr double rounding = std::is_same_v<T, f16>    ? 0x1p-11
                              : std::is_same_v<T, bf16> ? 0x1p-8
                                                        : 0;
  constexpr double underflow = std::is_same_v<T, f16> ? 0x1p-25 : 2e-38;
  const double allowed = expected == 0 ? 0 : expected * (2e-5 + rounding) + underflow;
  return std::abs(widen(got) - expected) <= allowed;
}

struct TopKResult {
  int k;
  std::vector<float> probabilities;
  std::vector<std::int32_t> positions;
};

template <class T>
class Reference {
 public:
  // The special values need no cases of their own: inf - inf is NaN, and NaN spreads.
  explicit Reference(const Rows<T>& rows) : shape_(rows.shape()), x_(rows.values.size()) {
    std::ranges::transform(rows.values, x_.begin(), [](T x) { return static_cast<float>(x); });
    y_.resize(x_.size());
    for (std::int64_t row = 0; row < shape_.rows; ++row) {
      const float* const x = x_.data() + row * shape_.length;
      double* const y = y_.data() + row * shape_.length;
      const double max = *std::max_element(x, x + shape_.length);
      std::transform(x, x + shape_.length, y, [=](double value) { return std::exp(value - max); });
      const double sum = std::accumulate(y, y + shape_.length, 0.0);
      std::transform(y, y + shape_.length, y, [=](double value) { return value / sum; });
    }
  }

  testing::AssertionResult matches(const std::vector<T>& y) const {
    for (std::int64_t i = 0; i < shape_.rows * shape_.length; ++i) {
      if (!is_close(y.at(i), y_[i])) {
        return failure(i / shape_.length)
               << "element " << i % shape_.length << " is " << widen(y[i]) << ", not " << y_[i];
      }
    }
    return testing::AssertionSuccess();
  }

  // `Rounded` is the type that the probabilities have passed through.
  template <class Rounded>
  testing::AssertionResult matches_top(const TopKResult& top) const {
    for (std::int64_t row = 0; row < shape_.rows; ++row) {
      const std::vector<std::int32_t>& best = best_positions(row);
      for (int rank = 0; rank < top.k; ++rank) {
        const std::int32_t position = top.positions.at(row * top.k + rank);
        const float probability = top.probabilities.at(row * top.k + rank);
        const double expected = y_[row * shape_.length + best[rank]];
        if (position != best[rank] || !is_close(static_cast<Rounded>(probability), expected)) {
          return failure(row) << "rank " << rank << " of " << top.k << " is " << probability
                              << " at " << position << ", not " << expected << " at " << best[rank];
        }
      }
    }
    return testing::AssertionSuccess();
  }

 private:
  testing::AssertionResult failure(std::int64_t row) const {
    return testing::AssertionFailure()
           << shape_.rows << " x " << shape_.length << ", row " << row << ": ";
  }

  // Sorts each row once, for every k.
  const std::vector<std::int32_t>& best_positions(std::int64_t row) const {
    best_.resize(shape_.rows);
    if (best_[row].empty()) {
      const auto rank_of = [x = x_.data() + row * shape_.length](std::int32_t i) {
        return std::pair(std::isnan(x[i]) ? infinity : -x[i], i);
      };
      std::vector<std::int32_t> all(shape_.length);
      std::iota(all.begin(), all.end(), 0);
      best_[row].resize(std::min<std::int64_t>(max_k, shape_.length));
      std::partial_sort_copy(all.begin(), all.end(), best_[row].begin(), best_[row].end(),
                             [&](auto a, auto b) { return rank_of(a) < rank_of(b); });
    }
    return best_[row];
  }

  Shape shape_;
  std::vector<float> x_;
  std::vector<double> y_;
  mutable std::vector<std::vector<std::int32_t>> best_;
};

}  // namespace gpubench::softmax::test
