// Hardware counters, from CUPTI's range profiler.
#pragma once

#include "src/worker/device/profiler.hpp"

namespace gpubench::gpu {

// On the current GPU. The profiler is enabled only during this. Throws NoCounters.
std::vector<CounterValues> read_counters(const CounterJob& job);

// Frees what read_counters() keeps for its next call. CUPTI must not be finalized before this.
void release_counters();

}  // namespace gpubench::gpu
