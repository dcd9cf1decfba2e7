// What pairs of measurements show of the change from one build to another, as they come in. Changes
// are logarithms of ratios.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

// Every question is answered by then.
inline constexpr std::size_t max_pairs = 60;

class PairChanges {
 public:
  PairChanges() = default;
  // Attempt i of each side was timed next to the other's. No metric means the time.
  PairChanges(const std::vector<CaseResult>& base, const std::vector<CaseResult>& next,
              const std::string& metric);

  bool lacks_metric() const { return lacks_metric_; }
  bool is_mostly_disturbed() const;
  std::size_t count() const { return changes_.size(); }  // without the disturbed

  // These need a pair.
  double change() const;
  double margin() const;  // half the width of its interval
  bool is_worse() const { return is_higher_better_ ? change() < 0 : change() > 0; }
  bool differs(double threshold) const;

  // Whether there are enough pairs to give the change's size, or to rule out one of `threshold`.
  bool is_sized(double threshold) const;

  // Whether they show the change that `known` does, or none: Wald's sequential test. Nothing while
  // more pairs are needed.
  std::optional<bool> has_change(const PairChanges& known) const;

 private:
  double deviation() const;  // of one pair's change

  std::vector<double> changes_;
  double min_deviation_ = 0;
  std::size_t disturbed_ = 0;
  bool is_higher_better_ = false;
  bool lacks_metric_ = false;
};

}  // namespace gpubench
