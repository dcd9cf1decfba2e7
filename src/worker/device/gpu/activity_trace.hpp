// The GPU's own records of the kernels, copies and memsets that it runs, from CUPTI.
#pragma once

#include "src/worker/device/activity.hpp"

namespace gpubench::gpu {

// Records while it exists. There can be one at a time.
class ActivityTrace {
 public:
  ActivityTrace();  // throws MachineError where there are no such records
  ActivityTrace(const ActivityTrace&) = delete;
  ~ActivityTrace();  // NOLINT(performance-trivially-destructible): it is not, with CUPTI

  // From now until take(), has each launch call back. For the rest of the trace, take() then gives
  // those kernels their `spill_bytes`.
  static void watch_spills();

  // All since the last call, in the order of their starts. The device must be idle.
  static std::vector<Activity> take();

  // After a trace, CUPTI goes on adding about a microsecond to the host's time for each launch.
  // This ends that, and makes the next trace slower to start. It does nothing during a trace.
  static void detach();
};

}  // namespace gpubench::gpu
