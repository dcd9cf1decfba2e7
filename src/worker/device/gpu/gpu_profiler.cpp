#include "src/worker/device/gpu/gpu_profiler.hpp"

#include <gpubench/backend.hpp>
#include <gpubench/error.hpp>

#include "src/worker/device/gpu/activity_trace.hpp"
#include "src/worker/device/gpu/launch_log.hpp"
#include "src/worker/device/gpu/occupancy.hpp"
#include "src/worker/device/gpu/range_profiler.hpp"

namespace gpubench::gpu {
namespace {

class GpuProfiler final : public Profiler {
 public:
  std::vector<Activity> trace(const std::function<void()>& call) override {
    if (built_backend == Backend::hip) {
      LaunchLog log;
      log.record(call);
      return log.activities();
    }
    std::optional<ActivityTrace> trace;
    try {
      trace.emplace();
    } catch (const MachineError& error) {
      throw NoCounters(error.what());
    }
    ActivityTrace::take();
    ActivityTrace::watch_spills();
    call();
    std::vector<Activity> activities = ActivityTrace::take();
    add_occupancy(activities);
    return activities;
  }

  std::vector<CounterValues> count(const CounterJob& job) override { return read_counters(job); }
};

}  // namespace

std::unique_ptr<Profiler> make_gpu_profiler() {
  return std::make_unique<GpuProfiler>();
}

}  // namespace gpubench::gpu
