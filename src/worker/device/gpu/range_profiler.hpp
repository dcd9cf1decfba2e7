// Hardware counters, from CUPTI's range profiler.
#pragma once

#include "src/worker/device/profiler.hpp"

#if defined(GPUBENCH_CUDA) && __has_include(<cupti_range_profiler.h>)
#include <cuda_runtime_api.h>
#if CUDART_VERSION >= 12060  // an older toolkit may find a newer one's header
#define GPUBENCH_HAS_RANGE_PROFILER
#endif
#endif

namespace gpubench::gpu {

// On the current GPU. The profiler is enabled only during this. Throws NoCounters.
std::vector<CounterValues> read_counters(const CounterJob& job);

// Frees what read_counters() keeps for its next call. CUPTI must not be finalized before this.
void release_counters();

}  // namespace gpubench::gpu
