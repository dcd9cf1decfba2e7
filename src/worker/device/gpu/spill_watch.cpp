#if defined(GPUBENCH_CUDA) && __has_include(<cupti_activity.h>)
#include "src/worker/device/gpu/spill_watch.hpp"

#include <cupti.h>

#include <algorithm>
#include <utility>

#include "src/worker/device/gpu/cupti.hpp"

namespace gpubench::gpu {
namespace {

template <class Parameters>
CUfunction handle_in(const void* parameters) {
  return static_cast<const Parameters*>(parameters)->f;
}

struct WatchedCall {
  CUpti_CallbackId id;
  CUfunction (*handle_of)(const void*);  // null for a call that ends the life of some handles
};

// The runtime and the libraries launch through these too.
constexpr WatchedCall watched_calls[]{
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, handle_in<cuLaunchKernel_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz, handle_in<cuLaunchKernel_ptsz_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, handle_in<cuLaunchKernelEx_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz, handle_in<cuLaunchKernelEx_ptsz_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
     handle_in<cuLaunchCooperativeKernel_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz,
     handle_in<cuLaunchCooperativeKernel_ptsz_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuModuleUnload, nullptr},
    {CUPTI_DRIVER_TRACE_CBID_cuLibraryUnload, nullptr},
    {CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2, nullptr}};

// A launch takes either kind of handle, and only the driver's refusal tells them apart.
std::optional<int> local_bytes_of(CUfunction handle) {
  Library& driver = driver_library();
  auto* const of_function = driver.find<decltype(cuFuncGetAttribute)>("cuFuncGetAttribute");
  auto* const of_kernel = driver.find<decltype(cuKernelGetAttribute)>("cuKernelGetAttribute");
  auto* const current_device = driver.find<CUresult(CUdevice*)>("cuCtxGetDevice");
  if (of_function == nullptr || of_kernel == nullptr || current_device == nullptr) {
    return std::nullopt;
  }
  int bytes = 0;
  CUdevice device = 0;
  CUresult status = of_function(&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, handle);
  if (status == CUDA_ERROR_INVALID_HANDLE && current_device(&device) == CUDA_SUCCESS) {
    status = of_kernel(&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                       reinterpret_cast<CUkernel>(handle), device);
  }
  return status == CUDA_SUCCESS ? std::optional(bytes) : std::nullopt;
}

}  // namespace

// CUPTI forbids calls to the driver from here, so the handle is only kept.
void SpillWatch::on_callback(void* watch, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void* data) noexcept {
  const auto* const watched = std::ranges::find(watched_calls, id, &WatchedCall::id);
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API || watched == std::end(watched_calls)) {
    return;
  }
  auto& self = *static_cast<SpillWatch*>(watch);
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  const std::scoped_lock lock(self.mutex_);
  if (watched->handle_of == nullptr) {
    self.handles_.clear();
  } else if (call.callbackSite == CUPTI_API_EXIT && call.symbolName != nullptr &&
             *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS) {
    self.handles_[call.symbolName] = watched->handle_of(call.functionParams);
  }
}

void SpillWatch::begin(CUpti_SubscriberHandle subscriber) {
  subscriber_ = subscriber;
  enable_callbacks(true);
}

void SpillWatch::enable_callbacks(bool enable) {
  if (auto* const set = cupti_library().find<decltype(cuptiEnableCallback)>("cuptiEnableCallback");
      set != nullptr && subscriber_ != nullptr) {
    for (const WatchedCall& call : watched_calls) {
      set(enable ? 1 : 0, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, call.id);
    }
  }
}

std::map<std::string, CUfunction> SpillWatch::end() {
  enable_callbacks(false);
  subscriber_ = nullptr;
  const std::scoped_lock lock(mutex_);
  return std::exchange(handles_, {});
}

void SpillWatch::add_spills(std::vector<Activity>& activities) {
  for (const auto& [name, handle] : end()) {
    if (const std::optional<int> bytes = local_bytes_of(handle)) {
      local_bytes_[name] = *bytes;
    }
  }
  for (Activity& activity : activities) {
    if (activity.launch && local_bytes_.contains(activity.name)) {
      activity.launch->spill_bytes = local_bytes_.at(activity.name);
    }
  }
}

void SpillWatch::forget() {
  end();
  local_bytes_.clear();
}

}  // namespace gpubench::gpu
#endif
