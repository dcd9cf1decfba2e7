#include "src/worker/device/gpu/range_profiler.hpp"

#include <gpubench/backend.hpp>

#if defined(GPUBENCH_HAS_RANGE_PROFILER)
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <fmt/format.h>

#include <gpubench/error.hpp>

#include "src/worker/device/gpu/cupti_call.hpp"
#include "src/worker/device/gpu/metric_plan.hpp"

namespace gpubench::gpu {
namespace {

using Image = std::vector<std::uint8_t>;

// Runs `undo` when the last copy goes.
using Undo = std::shared_ptr<void>;
Undo undo_with(auto undo) {
  return {nullptr, [undo](void*) { undo(); }};
}

Undo initialize_profiler() {
  GPUBENCH_CUPTI(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, .pPriv = nullptr);
  return undo_with([] {
    GPUBENCH_CUPTI_STATUS(cuptiProfilerDeInitialize, CUpti_Profiler_DeInitialize_Params,
                          .pPriv = nullptr);
  });
}

void require_support(CUdevice device) {
  const auto support =
      GPUBENCH_CUPTI(cuptiProfilerDeviceSupported, CUpti_Profiler_DeviceSupported_Params,
                     .cuDevice = device, .api = CUPTI_PROFILER_RANGE_PROFILING);
  if (support.isSupported == CUPTI_PROFILER_CONFIGURATION_SUPPORTED) {
    return;
  }
  for (const auto& [level, reason] :
       {std::pair(support.vGpu, "this virtual GPU has profiling off; enable it in the hypervisor"),
        {support.confidentialCompute, "confidential computing hides them; use a GPU without it"},
        {support.wsl, "this WSL has none; allow them in the NVIDIA Control Panel, or use Linux"},
        {support.sli, "SLI hides them; turn it off"}}) {
    if (level == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED ||
        level == CUPTI_PROFILER_CONFIGURATION_DISABLED) {
      throw NoCounters(reason);
    }
  }
  throw NoCounters("this CUPTI cannot profile this model of GPU");
}

MetricPlan plan_for(CUcontext context) {
  CUdevice device = 0;
  driver_library().call("cuCtxGetDevice", &device);
  require_support(device);
  const auto chip = GPUBENCH_CUPTI(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params,
                                   .deviceIndex = static_cast<std::size_t>(device));
  const auto ask_availability = [&](Image& image) {
    return GPUBENCH_CUPTI(cuptiProfilerGetCounterAvailability,
                          CUpti_Profiler_GetCounterAvailability_Params, .ctx = context,
                          .counterAvailabilityImageSize = image.size(),
                          .pCounterAvailabilityImage = image.empty() ? nullptr : image.data())
        .counterAvailabilityImageSize;
  };
  Image availability;
  availability.resize(ask_availability(availability));
  ask_availability(availability);
  return {chip.pChipName, std::move(availability)};
}

// What takes a few tenths of a second to make, and serves all cases on one GPU.
struct ProfilerSetup {
  CUcontext context;
  Undo initialized = initialize_profiler();
  MetricPlan plan = plan_for(context);
};

// Never freed at exit, when CUPTI may have gone already.
ProfilerSetup* profiler_setup = nullptr;

ProfilerSetup& setup_for_current_gpu() {
  try {
    CUcontext context = nullptr;
    driver_library().call("cuCtxGetCurrent", &context);
    if (profiler_setup == nullptr || profiler_setup->context != context) {
      release_counters();
      profiler_setup = new ProfilerSetup{context};
    }
    return *profiler_setup;
  } catch (const DeviceError& error) {
    throw NoCounters(error.what());
  }
}

// While it is enabled, events read 0.16 µs more.
class RangeSession {
 public:
  RangeSession(ProfilerSetup& setup, const CounterJob& job)
      : plan_(setup.plan),
        job_(job),
        profiler_(GPUBENCH_CUPTI(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params,
                                 .ctx = setup.context)
                      .pRangeProfilerObject) {}
  RangeSession(const RangeSession&) = delete;

  ~RangeSession() {
    if (is_in_range_) {
      GPUBENCH_CUPTI_STATUS(cuptiRangeProfilerPopRange, CUpti_RangeProfiler_PopRange_Params,
                            .pRangeProfilerObject = profiler_);
    }
    if (is_started_) {
      GPUBENCH_CUPTI_STATUS(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params,
                            .pRangeProfilerObject = profiler_);
    }
    GPUBENCH_CUPTI_STATUS(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params,
                          .pRangeProfilerObject = profiler_);
  }

  std::vector<CounterValues> collect() {
    configure();
    for (std::size_t passes = 1; !run_pass(); ++passes) {
      if (passes > 2 * plan_.passes()) {
        throw NoCounters("CUPTI keeps asking for another pass");
      }
    }
    return decode();
  }

 private:
  void configure() {
    // Ranges beyond the limit vanish without a word, so there is room to see one too many.
    const std::size_t room = job_.count + 1;
    data_.resize(GPUBENCH_CUPTI(cuptiRangeProfilerGetCounterDataSize,
                                CUpti_RangeProfiler_GetCounterDataSize_Params,
                                .pRangeProfilerObject = profiler_,
                                .pMetricNames = plan_.metrics().data(),
                                .numMetrics = plan_.metrics().size(), .maxNumOfRanges = room,
                                .maxNumRangeTreeNodes = static_cast<std::uint32_t>(room))
                     .counterDataSize);
    GPUBENCH_CUPTI(cuptiRangeProfilerCounterDataImageInitialize,
                   CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                   .pRangeProfilerObject = profiler_, .counterDataSize = data_.size(),
                   .pCounterData = data_.data());
    GPUBENCH_CUPTI(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params,
                   .pRangeProfilerObject = profiler_, .configSize = plan_.config_image().size(),
                   .pConfig = plan_.config_image().data(), .counterDataImageSize = data_.size(),
                   .pCounterDataImage = data_.data(),
                   .range = job_.ranges == Ranges::each_kernel ? CUPTI_AutoRange : CUPTI_UserRange,
                   .replayMode = CUPTI_UserReplay, .maxRangesPerPass = room, .numNestingLevels = 1,
                   .minNestingLevel = 1, .passIndex = 0, .targetNestingLevel = 1);
  }

  // Returns whether it was the last.
  bool run_pass() {
    job_.prepare();
    GPUBENCH_CUPTI(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params,
                   .pRangeProfilerObject = profiler_);
    is_started_ = true;
    if (job_.ranges == Ranges::whole_call) {
      GPUBENCH_CUPTI(cuptiRangeProfilerPushRange, CUpti_RangeProfiler_PushRange_Params,
                     .pRangeProfilerObject = profiler_, .pRangeName = "call");
      is_in_range_ = true;
    }
    job_.call();
    if (std::exchange(is_in_range_, false)) {
      GPUBENCH_CUPTI(cuptiRangeProfilerPopRange, CUpti_RangeProfiler_PopRange_Params,
                     .pRangeProfilerObject = profiler_);
    }
    is_started_ = false;
    return GPUBENCH_CUPTI(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params,
                          .pRangeProfilerObject = profiler_)
               .isAllPassSubmitted != 0;
  }

  std::vector<CounterValues> decode() {
    GPUBENCH_CUPTI(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
                   .pRangeProfilerObject = profiler_);
    const std::size_t found =
        GPUBENCH_CUPTI(cuptiRangeProfilerGetCounterDataInfo,
                       CUpti_RangeProfiler_GetCounterDataInfo_Params,
                       .pCounterDataImage = data_.data(), .counterDataImageSize = data_.size())
            .numTotalRanges;
    if (found != job_.count) {
      throw NoCounters(
          fmt::format("CUPTI counted {} ranges in a call that has {}", found, job_.count));
    }
    std::vector<CounterValues> ranges;
    ranges.reserve(found);
    for (std::size_t range = 0; range < found; ++range) {
      ranges.push_back(plan_.evaluate(data_, range));
    }
    return ranges;
  }

  MetricPlan& plan_;
  const CounterJob& job_;
  Image data_;
  CUpti_RangeProfiler_Object* profiler_;
  bool is_started_ = false;
  bool is_in_range_ = false;
};

}  // namespace

std::vector<CounterValues> read_counters(const CounterJob& job) {
  return RangeSession(setup_for_current_gpu(), job).collect();
}

void release_counters() {
  delete std::exchange(profiler_setup, nullptr);
}

}  // namespace gpubench::gpu
#else
namespace gpubench::gpu {

std::vector<CounterValues> read_counters(const CounterJob& /*job*/) {
  throw NoCounters(built_backend == Backend::hip
                       ? "it reads them on NVIDIA GPUs only; use rocprof-compute with --profile"
                       : "build gpubench with CUDA 12.6 or later, and CUPTI's headers");
}

void release_counters() {}

}  // namespace gpubench::gpu
#endif
