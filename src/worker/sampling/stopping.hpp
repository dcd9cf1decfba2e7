// Rules that say when there are enough samples.
#pragma once

#include <memory>

#include <gpubench/sampling.hpp>

namespace gpubench {

class StoppingRule {
 public:
  virtual ~StoppingRule() = default;
  virtual void add(double sample_us) = 0;
  virtual bool is_met(double elapsed_s) = 0;
};

std::unique_ptr<StoppingRule> make_stopping_rule(StopRule rule, double noise_percent,
                                                 double step_us);

}  // namespace gpubench
