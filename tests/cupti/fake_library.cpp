// A stand-in for CUPTI: activity records, launch callbacks and the range profiler.
#include "tests/cupti/fake_library.hpp"

#include <cupti.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <algorithm>
#include <cstring>

FakeCupti fake_cupti;

namespace {

#if CUDA_VERSION >= 13000
using KernelActivity = CUpti_ActivityKernel10;
#else
using KernelActivity = CUpti_ActivityKernel9;
#endif

CUpti_CallbackFunc callback;
void* callback_data;
CUpti_BuffersCallbackRequestFunc request_buffer;
CUpti_BuffersCallbackCompleteFunc return_buffer;
std::vector<KernelActivity> records;
std::uint64_t clock_ns = 0;

CUpti_RangeProfiler_SetConfig_Params config;
std::vector<double> ranges;  // of the latest pass
bool is_counting = false;
int passes_done = 0;

CUptiResult answer(const std::string& function) {
  if (const std::string prefix = "cuptiRangeProfiler"; function.starts_with(prefix)) {
    fake_cupti.calls.push_back(function.substr(prefix.size()));
  }
  return function == fake_cupti.failing ? CUptiResult(fake_cupti.status) : CUPTI_SUCCESS;
}

void call_back(CUpti_CallbackId id, const char* name, const void* parameters) {
  CUresult result = CUDA_SUCCESS;
  for (const CUpti_ApiCallbackSite site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
    const CUpti_CallbackData data{.callbackSite = site,
                                  .functionParams = parameters,
                                  .functionReturnValue = site == CUPTI_API_EXIT ? &result : nullptr,
                                  .symbolName = name};
    if (fake_cupti.callbacks.contains(id)) {
      callback(callback_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    }
  }
}

}  // namespace

void fake_launch(const char* name, CUfunction handle, double counted) {
  const cuLaunchKernelEx_params parameters{.f = handle};
  call_back(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, name, &parameters);
  if (fake_cupti.is_subscribed) {
    clock_ns += 2000;
    records.push_back({.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                       .registersPerThread = 40,
                       .start = clock_ns,
                       .end = clock_ns + 1000,
                       .gridX = 132,
                       .gridY = 2,
                       .gridZ = 1,
                       .blockX = 256,
                       .blockY = 1,
                       .blockZ = 1,
                       .staticSharedMemory = 24,
                       .dynamicSharedMemory = 1000,
                       .name = name});
  }
  if (is_counting && config.range == CUPTI_AutoRange && ranges.size() < config.maxRangesPerPass) {
    ranges.push_back(counted);
  }
}

void fake_unload() {
  call_back(CUPTI_DRIVER_TRACE_CBID_cuModuleUnload, nullptr, nullptr);
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#define ANSWERS(function, ...)        \
  CUptiResult function(__VA_ARGS__) { \
    return answer(__func__);          \
  }

ANSWERS(cuptiActivityEnable, CUpti_ActivityKind)
ANSWERS(cuptiActivityDisable, CUpti_ActivityKind)
ANSWERS(cuptiActivityRegisterTimestampCallback, CUpti_TimestampCallbackFunc)
ANSWERS(cuptiGetVersion, std::uint32_t*)
ANSWERS(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params*)
ANSWERS(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params*)
ANSWERS(cuptiProfilerHostGetConfigImageSize, CUpti_Profiler_Host_GetConfigImageSize_Params*)
ANSWERS(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params*)
ANSWERS(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params*)
ANSWERS(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params*)
ANSWERS(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params*)
ANSWERS(cuptiRangeProfilerCounterDataImageInitialize,
        CUpti_RangeProfiler_CounterDataImage_Initialize_Params*)
ANSWERS(cuptiRangeProfilerPopRange, CUpti_RangeProfiler_PopRange_Params*)
ANSWERS(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params*)

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc function,
                           void* data) {
  if (answer(__func__) == CUPTI_SUCCESS) {
    *handle = reinterpret_cast<CUpti_SubscriberHandle>(&callback);
    callback = function;
    callback_data = data;
    fake_cupti.is_subscribed = true;
  }
  return answer(__func__);
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*handle*/) {
  fake_cupti.is_subscribed = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t enable, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain /*domain*/, CUpti_CallbackId id) {
  fake_cupti.callbacks.erase(id);
  if (enable != 0 && answer(__func__) == CUPTI_SUCCESS) {
    fake_cupti.callbacks.insert(id);
  }
  return answer(__func__);
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  request_buffer = request;
  return_buffer = complete;
  return CUPTI_SUCCESS;
}

// One to a buffer, and the latest first: CUPTI promises no order.
CUptiResult cuptiActivityFlushAll(std::uint32_t /*flag*/) {
  for (; !records.empty(); records.pop_back()) {
    std::uint8_t* buffer = nullptr;
    std::size_t bytes = 0;
    std::size_t max_records = 0;
    request_buffer(&buffer, &bytes, &max_records);
    std::memcpy(buffer, &records.back(), sizeof(KernelActivity));
    return_buffer(nullptr, 0, buffer, bytes, sizeof(KernelActivity));
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t /*bytes*/,
                                       CUpti_Activity** record) {
  const bool is_first = *record == nullptr;
  *record = reinterpret_cast<CUpti_Activity*>(buffer);
  return is_first ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params* /*parameters*/) {
  fake_cupti.initializations += answer(__func__) == CUPTI_SUCCESS ? 1 : 0;
  return answer(__func__);
}

CUptiResult cuptiProfilerDeInitialize(CUpti_Profiler_DeInitialize_Params* /*parameters*/) {
  --fake_cupti.initializations;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerDeviceSupported(CUpti_Profiler_DeviceSupported_Params* parameters) {
  const bool is_virtual = fake_cupti.failing == "vGpu";
  parameters->vGpu = CUPTI_PROFILER_CONFIGURATION_DISABLED;
  parameters->isSupported = is_virtual ? CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED
                                       : CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params* parameters) {
  parameters->pChipName = "GH100";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params* /*parameters*/) {
  ++fake_cupti.host_objects;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostDeinitialize(CUpti_Profiler_Host_Deinitialize_Params* /*parameters*/) {
  --fake_cupti.host_objects;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetNumOfPasses(CUpti_Profiler_Host_GetNumOfPasses_Params* parameters) {
  parameters->numOfPasses = 2;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(
    CUpti_Profiler_Host_EvaluateToGpuValues_Params* parameters) {
  std::fill_n(parameters->pMetricValues, parameters->numMetrics, ranges.at(parameters->rangeIndex));
  return answer(__func__);
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params* parameters) {
  config = *parameters;
  passes_done = 0;
  return answer(__func__);
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params* /*parameters*/) {
  ranges.clear();
  const CUptiResult status = answer(__func__);
  is_counting = status == CUPTI_SUCCESS;
  return status;
}

CUptiResult cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params* /*parameters*/) {
  if (config.range == CUPTI_UserRange) {
    ranges.push_back(7);
  }
  return answer(__func__);
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params* parameters) {
  is_counting = false;
  parameters->isAllPassSubmitted = ++passes_done == fake_cupti.passes ? 1 : 0;
  return answer(__func__);
}

CUptiResult cuptiRangeProfilerGetCounterDataInfo(
    CUpti_RangeProfiler_GetCounterDataInfo_Params* parameters) {
  parameters->numTotalRanges = ranges.size();
  return answer(__func__);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
