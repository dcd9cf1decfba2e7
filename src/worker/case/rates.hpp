// A time as rates, and as a share of the measured ceiling that binds.
#pragma once

#include <gpubench/case.hpp>

#include "src/worker/context.hpp"

namespace gpubench {

// The declared bytes cannot have moved in the measured time.
class ImpossibleRate : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

Rates rates_of(const Work& work, double time_us, const Ceilings& ceilings);

// The least time that the flops can take; 0 if they hardly count, or there is no ceiling for them.
// Measures that ceiling if this is the first case to need it.
double min_arithmetic_us(WorkerContext& context, const Work& work);

void add_work(const Work& work, CaseResult& result);

// The result must have a time. Warns of rates that are too good to be true, or throws
// ImpossibleRate where no cache can explain them.
void add_rates(WorkerContext& context, const Work& work, bool uses_ceilings, CaseResult& result);

}  // namespace gpubench
