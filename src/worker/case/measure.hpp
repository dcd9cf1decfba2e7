// The order of events for a body's call: check it, run the collectors, check it again.
#pragma once

#include "src/worker/case/timed_call.hpp"

namespace gpubench {

// Adds what it measures to `result`, which gets no time under --check-only.
void measure_call(TimedCall& call, CaseResult& result);

// For --explain, once all of measure_fastest()'s candidates are timed. Counters take 0.3 s, so the
// slower candidates get none.
void explain_fastest(TimedCall& call, CaseResult& result);

// For --profile and measure_itself(): a single call, checked unless --no-check is given.
void call_once(ResultChecker& checker, const Settings& settings);

// The same call, between the profiler's start and stop.
BodyCall profiled(Device& device, BodyCall body, const std::string& name, bool cold);

// Stores the samples that measure_itself() has returned.
void add_own_samples(std::vector<double> samples_us, CaseResult& result);

}  // namespace gpubench
