// A time as rates, and as a share of the measured ceiling that binds.
#pragma once

#include <gpubench/case.hpp>

#include "src/worker/context.hpp"

namespace gpubench {

Rates rates_of(const Work& work, double time_us, const Ceilings& ceilings);

// Stores the declared work in the result and, if that has a time, its rates. Measures the ceiling
// of arithmetic if this is the first case to need it.
void add_work_and_rates(WorkerContext& context, const Work& work, bool uses_ceilings,
                        CaseResult& result);

}  // namespace gpubench
