// Rules that say when there are enough samples.
#pragma once

#include <algorithm>
#include <memory>

#include <gpubench/sampling.hpp>

#include "src/model/times.hpp"

namespace gpubench {

// How well the median is to be known.
struct Precision {
  double noise_percent;
  double step_us;      // the timer's
  double mode_gap_us;  // see SamplerSetup
  bool is_of_mean;     // the mean stands for the median

  double min_margin_us() const { return std::max(step_us, mode_gap_us); }
  Times times_of(const std::vector<double>& samples_us) const {
    return is_of_mean ? summarise_by_mean(samples_us) : summarise(samples_us, step_us);
  }
};

class StoppingRule {
 public:
  virtual ~StoppingRule() = default;
  virtual void add(double sample_us) = 0;
  virtual bool is_met(double elapsed_s) = 0;
};

std::unique_ptr<StoppingRule> make_stopping_rule(StopRule rule, const Precision& precision);

}  // namespace gpubench
