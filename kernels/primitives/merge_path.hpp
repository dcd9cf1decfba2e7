// Where to cut two sorted ranges so that the parts can be merged apart from each other: Merge Path
// (Green, McColl and Bader, 2012), and Baxter's Balanced Path for the set operations.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/common/partition_point.hpp"
#include "kernels/primitives/pack_ops.hpp"

namespace gpubench::primitives {

// How many keys of each range lie before a cut.
template <class Index>
struct Cut {
  Index a;
  Index b;
};

template <class T, class Index>
struct MergePath {
  const T* a;
  const T* b;
  Cut<Index> end;

  // The cut after `merged` keys of a stable merge.
  __device__ Cut<Index> cut(Index merged) const {
    const Index in_a = partition_point(min_in_a(merged), max_in_a(merged),
                                       [&](Index i) { return is_merged(i, merged); });
    return {in_a, merged - in_a};
  }

  // The same for ranges in DRAM, where each read counts. If they have the same distribution, the
  // cut lies within about the square root of `merged` from where their lengths would put it.
  __device__ Cut<Index> cut_from_guess(Index merged) const {
    const double share = static_cast<double>(end.a) / static_cast<double>(end.a + end.b + 1);
    Guess guess{static_cast<Index>(share * static_cast<double>(merged)),
                static_cast<Index>(
                    sqrtf(static_cast<float>(std::min(merged, end.a + end.b - merged))) / 4) +
                    1};
    guess = by_newtons_method(guess, merged);
    const Index in_a =
        partition_point_near(min_in_a(merged), max_in_a(merged), guess.in_a, guess.error,
                             [&](Index i) { return is_merged(i, merged); });
    return {in_a, merged - in_a};
  }

  // Moves a cut within its run of equal keys, so that the k-th copy in a and the k-th in b are on
  // the same side. There are then as many keys before it, or one fewer.
  __device__ Cut<Index> balanced(Cut<Index> cut) const {
    if (cut.b == end.b || cut.a == 0 || a[cut.a - 1] < b[cut.b]) {
      return cut;
    }
    const T key = b[cut.b];
    const Cut<Index> run{run_start(a, cut.a - 1, key), run_start(b, cut.b, key)};
    if (cut.b - run.b >= cut.a - run.a) {
      return cut;  // a's copies have ended, and each has its match
    }
    const Index copies = cut.a - run.a + cut.b - run.b;
    const Index pairs = copies / 2;
    const Index b_end =
        partition_point_near<Index>(cut.b + 1, std::min(end.b, run.b + pairs + 1), cut.b + 1, 1,
                                    [&](Index i) { return !(key < b[i]); });
    if (b_end - run.b > pairs) {
      return {run.a + pairs, run.b + pairs};
    }
    return {run.a + copies - (b_end - run.b), b_end};  // b's copies have ended
  }

 private:
  struct Guess {
    Index in_a;
    Index error;  // about how far off it is, and at least 1
  };

  // The difference between the keys that meet at a guess is 0 at the cut. Where keys are spread
  // smoothly, each step leaves about the square root of the error.
  __device__ Guess by_newtons_method(Guess guess, Index merged) const {
    constexpr int steps = 3;
    constexpr Index max_errors = 16;  // a longer step suggests that they are not
    if (guess.in_a < min_in_a(merged) || guess.in_a + guess.error >= max_in_a(merged)) {
      return guess;
    }
    const auto difference = [&](Index i) {
      return static_cast<double>(a[i]) - static_cast<double>(b[merged - 1 - i]);
    };
    const auto first_error = static_cast<double>(guess.error);
    double remaining = difference(guess.in_a);
    const double slope = (difference(guess.in_a + guess.error) - remaining) / first_error;
    for (int step = 0; step < steps; ++step) {
      if (step > 0) {
        remaining = difference(guess.in_a);
      }
      const double change = -remaining / slope;
      if (!(slope > 0 && fabs(change) < max_errors * first_error)) {
        break;
      }
      guess = {std::clamp(guess.in_a + static_cast<Index>(change), min_in_a(merged),
                          max_in_a(merged) - 1),
               static_cast<Index>(sqrtf(static_cast<float>(fabs(change)))) + 1};
    }
    return guess;
  }

  __device__ Index min_in_a(Index merged) const { return std::max<Index>(merged - end.b, 0); }
  __device__ Index max_in_a(Index merged) const { return std::min(merged, end.a); }

  // Whether a[i] is among the first `merged` keys.
  __device__ bool is_merged(Index i, Index merged) const { return !(b[merged - 1 - i] < a[i]); }

  // keys[in_run] equals `key`.
  __device__ static Index run_start(const T* keys, Index in_run, T key) {
    return partition_point_near<Index>(0, in_run, in_run - 1, 1,
                                       [&](Index i) { return keys[i] < key; });
  }
};

}  // namespace gpubench::primitives
