#include "src/worker/device/gpu/metric_plan.hpp"

#include "src/worker/device/gpu/range_profiler.hpp"

#if defined(GPUBENCH_HAS_RANGE_PROFILER)
#include <cupti_profiler_host.h>

#include <algorithm>

#include "src/worker/device/gpu/cupti_call.hpp"
#include "src/worker/explain/figures.hpp"

namespace gpubench::gpu {

MetricPlan::MetricPlan(std::string chip, std::vector<std::uint8_t> availability)
    : chip_(std::move(chip)), availability_(std::move(availability)), host_(make_host_object()) {
  for (const HardwareCounter& counter : hardware_counters()) {
    const auto metric = std::ranges::find_if(
        counter.metrics, [&](const std::string& name) { return chip_has(name.c_str()); });
    if (metric != counter.metrics.end()) {
      keys_.push_back(counter.key);
      metrics_.push_back(metric->c_str());
    }
  }
  if (metrics_.empty()) {
    throw NoCounters(refusal_text("cuptiProfilerHostConfigAddMetrics", CUPTI_ERROR_HARDWARE_BUSY));
  }
  GPUBENCH_CUPTI(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
                 .pHostObject = host_.get(), .ppMetricNames = metrics_.data(),
                 .numMetrics = metrics_.size());
  config_image_.resize(GPUBENCH_CUPTI(cuptiProfilerHostGetConfigImageSize,
                                      CUpti_Profiler_Host_GetConfigImageSize_Params,
                                      .pHostObject = host_.get())
                           .configImageSize);
  GPUBENCH_CUPTI(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params,
                 .pHostObject = host_.get(), .configImageSize = config_image_.size(),
                 .pConfigImage = config_image_.data());
  passes_ =
      GPUBENCH_CUPTI(cuptiProfilerHostGetNumOfPasses, CUpti_Profiler_Host_GetNumOfPasses_Params,
                     .configImageSize = config_image_.size(), .pConfigImage = config_image_.data())
          .numOfPasses;
}

MetricPlan::HostObject MetricPlan::make_host_object() const {
  const auto made = GPUBENCH_CUPTI(
      cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
      .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip_.c_str(),
      .pCounterAvailabilityImage = availability_.empty() ? nullptr : availability_.data());
  return {made.pHostObject, [](CUpti_Profiler_Host_Object* host) {
            GPUBENCH_CUPTI_STATUS(cuptiProfilerHostDeinitialize,
                                  CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = host);
          }};
}

// On an object of its own: one that has refused a name refuses every later one.
bool MetricPlan::chip_has(const char* metric) const {
  const HostObject trial = make_host_object();
  return GPUBENCH_CUPTI_STATUS(cuptiProfilerHostConfigAddMetrics,
                               CUpti_Profiler_Host_ConfigAddMetrics_Params,
                               .pHostObject = trial.get(), .ppMetricNames = &metric,
                               .numMetrics = 1) == CUPTI_SUCCESS;
}

CounterValues MetricPlan::evaluate(const std::vector<std::uint8_t>& counter_data,
                                   std::size_t range) {
  std::vector<double> numbers(metrics_.size());
  GPUBENCH_CUPTI(cuptiProfilerHostEvaluateToGpuValues,
                 CUpti_Profiler_Host_EvaluateToGpuValues_Params, .pHostObject = host_.get(),
                 .pCounterDataImage = counter_data.data(),
                 .counterDataImageSize = counter_data.size(), .rangeIndex = range,
                 .ppMetricNames = metrics_.data(), .numMetrics = metrics_.size(),
                 .pMetricValues = numbers.data());
  CounterValues values;
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    values[keys_[i]] = numbers[i];
  }
  return values;
}

}  // namespace gpubench::gpu
#endif
