// The order of events for a body's call: check it, run the collectors, check it again.
#pragma once

#include <gpubench/case.hpp>

#include "src/worker/case/timed_call.hpp"

namespace gpubench {

// Both add what they measure to `result`, which gets no time under --check-only or --profile.
// They throw WrongResult, StrayWork or DeviceError.
void measure_call(const TimedCall& call, CaseResult& result);
void measure_self_timed(const Settings& settings, Checks& checks, const Case::SelfTimed& work,
                        CaseResult& result);

}  // namespace gpubench
