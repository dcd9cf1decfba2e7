// Softmax and top-k by their definitions, in double precision. Shares no code with the kernels.
#pragma once

#include <algorithm>
#include <cmath>

#include <gpubench/verify.hpp>

#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax::reference {

// A 16-bit result may be off by half a unit in its last place more, for each time that it is
// rounded.
template <class T>
constexpr Tolerance tolerance(int roundings = 1) {
  constexpr double float_error = 2e-5;
  if constexpr (std::is_same_v<T, f16>) {
    return {float_error + roundings * 0x1p-11, 0x1p-24};
  } else {
    return {float_error + (std::is_same_v<T, bf16> ? roundings * 0x1p-8 : 0), 0x1p-126};
  }
}

template <class T>
struct Logit {
  const T* x;
  std::int64_t length;

  GPUBENCH_HOST_DEVICE double operator()(std::int64_t row, std::int64_t column) const {
    return convert<double>(x[row * length + column]);
  }
};

template <class T>
struct Weight {
  Logit<T> logit;
  Buffer<double> maxima;

  GPUBENCH_HOST_DEVICE double operator()(std::int64_t row, std::int64_t column) const {
    return exp(logit(row, column) - maxima[row]);
  }
};

template <class T>
struct Probability {
  Weight<T> weight;
  Buffer<double> scales;  // one over each row's sum

  GPUBENCH_HOST_DEVICE double operator()(std::int64_t row, std::int64_t column) const {
    return weight(row, column) * scales[row];
  }
  GPUBENCH_HOST_DEVICE double operator()(std::int64_t i) const {
    const std::int64_t row = i / weight.logit.length;
    return (*this)(row, i - row * weight.logit.length);
  }
};

struct Reciprocal {
  Buffer<double> values;

  GPUBENCH_HOST_DEVICE double operator()(std::int64_t i) const { return 1 / values[i]; }
};

// Calls check_part(first row, rows, their probabilities) on one part of the batch after another, so
// that the reference's own memory stays small whatever the batch. Stops at a part that is wrong;
// the first is short, so that a result which is wrong throughout costs little.
template <class T>
Findings in_parts(Place place, const T* x, Shape shape, const auto& check_part) {
  const std::int64_t max_rows = std::min<std::int64_t>(shape.rows, 1 << 18);
  const Temporary<double> maxima(place, max_rows);
  const Temporary<double> sums(place, max_rows);
  Findings findings;
  constexpr std::int64_t first_rows = 128;
  for (std::int64_t first = 0, rows = 0; first < shape.rows && findings.wrong == 0; first += rows) {
    rows = std::min(first == 0 && shape.rows > 8 * first_rows ? first_rows : max_rows,
                    shape.rows - first);
    const Logit<T> logit{x + first * shape.length, shape.length};
    const Weight<T> weight{logit, {maxima.buffer().data(), rows}};
    const Probability<T> probability{weight, {sums.buffer().data(), rows}};
    fold_rows(place, weight.maxima, shape.length, -HUGE_VAL, logit, Largest{});
    fold_rows(place, probability.scales, shape.length, 0.0, weight, Sum{});
    fill(place, probability.scales, Reciprocal{probability.scales});
    findings.append(check_part(first, rows, probability));
  }
  return findings;
}

template <class T>
Findings check_softmax(Place place, const T* x, T* y, Shape shape, Tolerance allowed) {
  return in_parts(place, x, shape,
                  [&](std::int64_t first, std::int64_t rows, Probability<T> expected) {
                    return verify(place, Buffer<T>(y + first * shape.length, rows * shape.length),
                                  expected, allowed);
                  });
}

struct Ranked {
  double logit;
  std::int64_t position;

  GPUBENCH_HOST_DEVICE bool precedes(const Ranked& other) const {
    return logit > other.logit || (logit == other.logit && position < other.position);
  }
};

inline constexpr Ranked last_of_all{-HUGE_VAL, max_row_length};

struct Earlier {
  GPUBENCH_HOST_DEVICE Ranked operator()(const Ranked& a, const Ranked& b) const {
    return b.precedes(a) ? b : a;
  }
};

// An element is a candidate for a rank if it comes after the one that has the rank before.
template <class T>
struct NextCandidate {
  Logit<T> logit;
  const Ranked* last_rank;

  GPUBENCH_HOST_DEVICE Ranked operator()(std::int64_t row, std::int64_t column) const {
    const Ranked element{logit(row, column), column};
    const bool is_candidate = last_rank == nullptr || last_rank[row].precedes(element);
    return is_candidate ? element : Ranked{-HUGE_VAL, max_row_length};
  }
};

struct TopPosition {
  const Ranked* by_rank;
  std::int64_t rows;
  int k;

  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t i) const {
    return by_rank[i % k * rows + i / k].position;
  }
};

template <class T>
struct ProbabilityAt {
  Probability<T> probability;
  const std::int32_t* positions;
  int k;

  GPUBENCH_HOST_DEVICE double operator()(std::int64_t i) const {
    return probability(i / k, positions[i]);
  }
};

template <class T>
Findings check_top_positions(Place place, const T* x, TopK top, Shape shape) {
  return in_parts(
      place, x, shape, [&](std::int64_t first, std::int64_t rows, Probability<T> probability) {
        const Temporary<Ranked> memory(place, rows * top.k);
        Ranked* by_rank = memory.buffer().data();
        for (int rank = 0; rank < top.k; ++rank) {
          const NextCandidate<T> candidate{probability.weight.logit,
                                           rank == 0 ? nullptr : by_rank + (rank - 1) * rows};
          fold_rows(place, Buffer<Ranked>(by_rank + rank * rows, rows), shape.length, last_of_all,
                    candidate, Earlier{});
        }
        return verify(place, Buffer<std::int32_t>(top.positions + first * top.k, rows * top.k),
                      TopPosition{by_rank, rows, top.k});
      });
}

// Reads the input at the positions, so they must have passed their own check.
template <class T>
Findings check_top_probabilities(Place place, const T* x, TopK top, Shape shape,
                                 Tolerance allowed) {
  return in_parts(
      place, x, shape, [&](std::int64_t first, std::int64_t rows, Probability<T> probability) {
        return verify(place, Buffer<float>(top.probabilities + first * top.k, rows * top.k),
                      ProbabilityAt<T>{probability, top.positions + first * top.k, top.k}, allowed);
      });
}

}  // namespace gpubench::softmax::reference
