// Chooses how a call can be counted, and gives each kernel its share of the counters.
#pragma once

#include "src/model/results.hpp"
#include "src/worker/device/profiler.hpp"

namespace gpubench {

// Adds the call's figures to `counters`, and each kernel's to its record. Where there are none to
// be had, it adds a warning that says why. `prepare` and `call` must both wait for the device.
void count_call(Profiler& profiler, const std::function<void()>& prepare,
                const std::function<void()>& call, CaseResult& result);

}  // namespace gpubench
