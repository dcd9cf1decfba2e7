// A collector measures something about a body's call, and stores it in the case's result.
// docs/architecture.md says how to add one.
#pragma once

#include "src/worker/case/timed_call.hpp"

namespace gpubench {

// The samples and their summary, with how and under what conditions they were taken.
void collect_time(TimedCall& call, CaseResult& result);

// The counters `energy`, in joules per call, and `power`.
void collect_energy(TimedCall& call, CaseResult& result);

// For --explain: the hardware's counters for the call and for each of its kernels.
void collect_hardware_counters(TimedCall& call, CaseResult& result);

// Runs those that the settings ask for. The call has passed its first check.
void run_collectors(TimedCall& call, CaseResult& result);

}  // namespace gpubench
