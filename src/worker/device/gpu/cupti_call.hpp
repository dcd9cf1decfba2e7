// Calls to CUPTI's profiling API, each of which takes one struct that begins with its own size.
#pragma once

#include <cupti_result.h>
#include <dlfcn.h>

#include <mutex>
#include <string>

#include "src/worker/device/gpu/cupti.hpp"
#include "src/worker/device/profiler.hpp"

namespace gpubench::gpu {

// Why a function has returned this, and what the user can do about it.
inline std::string refusal_text(const std::string& function, CUptiResult status) {
  switch (status) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return "the driver lets only administrators read them; run as root, give a container "
             "--cap-add SYS_ADMIN, or load the driver with NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "this virtual GPU forbids them; have profiling enabled for it in the hypervisor";
    case CUPTI_ERROR_API_NOT_IMPLEMENTED:
      return "they need CUPTI from CUDA 12.6 or later, and this one lacks " + function;
    case CUPTI_ERROR_NOT_INITIALIZED:
      return function + " could not start CUPTI's profiler; see that libnvperf_host.so is " +
             "installed in CUPTI's folder";
    default:
      return function + " failed with CUPTI's status " + std::to_string(status) +
             "; if another profiler or DCGM is using them, end it or run 'dcgmi profile --pause'";
  }
}

// CUPTI opens this library by its bare name, so the loader looks neither in CUPTI's folder nor on
// this program's run path, and may find another toolkit's. One that is loaded already is used.
inline void load_nvperf_beside_cupti() {
  Dl_info cupti{};
  if (dladdr(cupti_library().find<void>("cuptiGetVersion"), &cupti) != 0) {
    const std::string path = cupti.dli_fname;
    dlopen((path.substr(0, path.rfind('/') + 1) + "libnvperf_host.so").c_str(), RTLD_LAZY);
  }
}

inline Library& cupti_profiling_library() {
  static std::once_flag once;
  std::call_once(once, load_nvperf_beside_cupti);
  return cupti_library();
}

// `Function` holds the struct's type against CUPTI's declaration.
template <class Function, class Parameters>
CUptiResult profiler_status(const char* name, Parameters&& parameters) {
  Function* const function = cupti_profiling_library().find<Function>(name);
  return function == nullptr ? CUPTI_ERROR_API_NOT_IMPLEMENTED : function(&parameters);
}

template <class Function, class Parameters>
Parameters profiler_call(const char* name, Parameters parameters) {
  if (const auto status = profiler_status<Function>(name, parameters); status != CUPTI_SUCCESS) {
    throw NoCounters(refusal_text(name, status));
  }
  return parameters;
}

}  // namespace gpubench::gpu

// Calls `function` with a struct of these members, and returns that struct. Throws NoCounters.
#define GPUBENCH_CUPTI(function, Type, ...) \
  profiler_call<decltype(function)>(#function, Type{.structSize = Type##_STRUCT_SIZE, __VA_ARGS__})

// Returns the status instead.
#define GPUBENCH_CUPTI_STATUS(function, Type, ...) \
  profiler_status<decltype(function)>(#function,   \
                                      Type{.structSize = Type##_STRUCT_SIZE, __VA_ARGS__})
