#include "src/worker/device/gpu/activity_trace.hpp"

#include <gpubench/error.hpp>

#if defined(GPUBENCH_CUDA) && __has_include(<cupti_activity.h>)
#include <cuda_runtime_api.h>
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <mutex>
#include <utility>

#include <gpubench/gpu/runtime.hpp>

#include "src/worker/device/gpu/cupti.hpp"
#include "src/worker/device/gpu/range_profiler.hpp"
#include "src/worker/device/gpu/spill_watch.hpp"

namespace gpubench::gpu {
namespace {

#if CUDART_VERSION >= 13000
using KernelActivity = CUpti_ActivityKernel10;
using CopyActivity = CUpti_ActivityMemcpy6;
#else
using KernelActivity = CUpti_ActivityKernel9;
using CopyActivity = CUpti_ActivityMemcpy5;
#endif

template <class Record>
Activity span_of(const CUpti_Activity* record, const char* name) {
  const auto* typed = reinterpret_cast<const Record*>(record);
  Activity activity{.name = name,
                    .start_ns = typed->start,
                    .end_ns = typed->end,
                    .device = typed->deviceId,
                    .stream = typed->streamId,
                    .is_in_graph = typed->graphNodeId != 0};
  if constexpr (requires { typed->bytes; }) {
    activity.bytes = static_cast<std::int64_t>(typed->bytes);
  }
  return activity;
}

KernelLaunch launch_of(const KernelActivity& kernel) {
  KernelLaunch launch{.grid = {kernel.gridX, kernel.gridY, kernel.gridZ},
                      .block = {kernel.blockX, kernel.blockY, kernel.blockZ},
                      .cluster = {kernel.clusterX, kernel.clusterY, kernel.clusterZ},
                      .registers = kernel.registersPerThread,
                      .static_shared_bytes = kernel.staticSharedMemory,
                      .dynamic_shared_bytes = kernel.dynamicSharedMemory};
  if (kernel.isSharedMemoryCarveoutRequested != 0) {
    launch.carveout_percent = int{kernel.sharedMemoryCarveoutRequested};
  }
  return launch;
}

Activity activity_of(const CUpti_Activity* record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    Activity copy = span_of<CopyActivity>(record, "memcpy");
    const auto direction = reinterpret_cast<const CopyActivity*>(record)->copyKind;
    copy.is_host_copy = direction == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD ||
                        direction == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
    return copy;
  }
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    return span_of<CUpti_ActivityMemcpyPtoP4>(record, "peer memcpy");
  }
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    return span_of<CUpti_ActivityMemset4>(record, "memset");
  }
  const auto* kernel = reinterpret_cast<const KernelActivity*>(record);
  Activity activity = span_of<KernelActivity>(record, kernel->name);
  activity.launch = launch_of(*kernel);
  return activity;
}

// CUPTI's callbacks take no argument of ours, so there is one of these in a process.
class ActivityLog {
 public:
  // Static, as making the instance only to ask this would load the library.
  static inline bool may_finalize = false;

  static ActivityLog& instance() {
    static auto* const log = new ActivityLog;  // never freed: CUPTI may call back during exit
    return *log;
  }

  void start() {
    if (const auto problem = cupti_.problem()) {
      throw MachineError(*problem);
    }
    try {
      // Only one can subscribe, so this fails under a profiler, whose records must be left alone.
      may_finalize = false;  // not under another subscriber
      cupti_.call("cuptiSubscribe", &subscriber_, CUpti_CallbackFunc{SpillWatch::on_callback},
                  static_cast<void*>(&spills_));
      cupti_.call("cuptiActivityRegisterCallbacks", &lend_buffer, &take_buffer);
      // torch.profiler leaves a cycle counter as CUPTI's clock.
      cupti_.get<decltype(cuptiActivityRegisterTimestampCallback)>(
          "cuptiActivityRegisterTimestampCallback")(&now_ns);
      for (const CUpti_ActivityKind kind : kinds) {
        cupti_.call("cuptiActivityEnable", kind);
      }
      std::uint32_t version = 0;
      cupti_.call("cuptiGetVersion", &version);
      cupti_.record_version(std::to_string(version));
      // Before CUDA 12.6, graphs may crash once CUPTI has been finalized. A framework may have
      // loaded an older CUPTI than this build's.
      constexpr std::uint32_t version_of_cuda_12_6 = 24;
      may_finalize = version >= version_of_cuda_12_6;
    } catch (const DeviceError& error) {
      stop();
      throw MachineError(std::string("CUPTI cannot be used here (") + error.what() +
                         "); it serves one tool at a time, so run outside any profiler");
    }
  }

  void stop() {
    if (subscriber_ == nullptr) {
      return;
    }
    spills_.forget();
    for (const CUpti_ActivityKind kind : kinds) {
      cupti_.find<decltype(cuptiActivityDisable)>("cuptiActivityDisable")(kind);
    }
    cupti_.find<decltype(cuptiUnsubscribe)>("cuptiUnsubscribe")(std::exchange(subscriber_, {}));
  }

  void detach() {
    if (subscriber_ != nullptr) {
      return;
    }
    check(cudaDeviceSynchronize(), "running the benchmark's work");
    take();
    release_counters();
    cupti_.call("cuptiFinalize");
    may_finalize = false;
  }

  void watch_spills() { spills_.begin(subscriber_); }

  std::vector<Activity> take() {
    cupti_.call("cuptiActivityFlushAll", std::uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED});
    std::vector<Activity> taken;
    {
      const std::scoped_lock lock(mutex_);
      taken.swap(activities_);
    }
    std::ranges::stable_sort(taken, {}, &Activity::start_ns);
    spills_.add_spills(taken);
    return taken;
  }

 private:
  static constexpr std::array kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                    CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                    CUPTI_ACTIVITY_KIND_MEMSET};

  // The clock that CUPTI has by default.
  static std::uint64_t now_ns() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  }

  static void lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* max_records) {
    *bytes = std::size_t{64} << 10;
    *buffer = new std::uint8_t[*bytes];
    *max_records = 0;  // as many as fit
  }

  static void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*bytes*/, std::size_t used_bytes) {
    ActivityLog& log = instance();
    auto* next =
        log.cupti_.find<decltype(cuptiActivityGetNextRecord)>("cuptiActivityGetNextRecord");
    const std::scoped_lock lock(log.mutex_);
    for (CUpti_Activity* record = nullptr; next(buffer, used_bytes, &record) == CUPTI_SUCCESS;) {
      if (std::ranges::find(kinds, record->kind) != kinds.end()) {
        log.activities_.push_back(activity_of(record));
      }
    }
    delete[] buffer;
  }

  Library& cupti_ = cupti_library();
  SpillWatch spills_;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  std::mutex mutex_;
  std::vector<Activity> activities_;
};

}  // namespace

ActivityTrace::ActivityTrace() {
  ActivityLog::instance().start();
}

ActivityTrace::~ActivityTrace() {
  ActivityLog::instance().stop();
}

void ActivityTrace::watch_spills() {
  ActivityLog::instance().watch_spills();
}

std::vector<Activity> ActivityTrace::take() {
  return ActivityLog::instance().take();
}

void ActivityTrace::detach() {
  if (ActivityLog::may_finalize) {
    ActivityLog::instance().detach();
  }
}

}  // namespace gpubench::gpu
#else
namespace gpubench::gpu {

ActivityTrace::ActivityTrace() {
  throw MachineError("it is CUDA only, and needs a build that found CUPTI's headers");
}

ActivityTrace::~ActivityTrace() = default;

void ActivityTrace::watch_spills() {}

std::vector<Activity> ActivityTrace::take() {
  return {};
}

void ActivityTrace::detach() {}

}  // namespace gpubench::gpu
#endif
