// The thin layer over the CUDA and HIP runtimes.
#pragma once

// GPUBENCH_API(Malloc) is cudaMalloc or hipMalloc.
#if defined(GPUBENCH_HIP)
#include <hip/hip_runtime.h>
#define GPUBENCH_API(name) hip##name
#else
#include <cuda_runtime.h>
#define GPUBENCH_API(name) cuda##name
#endif

#include <cctype>
#include <cstddef>
#include <string>
#include <unordered_map>

#include <gpubench/backend.hpp>
#include <gpubench/error.hpp>

namespace gpubench::gpu {

// cudaError_t or hipError_t.
using Status = GPUBENCH_API(Error_t);

// Throws DeviceError unless `status` is success. `doing` starts the message: "copying the row
// sums".
inline void check(Status status, const char* doing) {
  if (status != GPUBENCH_API(Success)) {
    throw DeviceError(std::string(doing) + ": " + GPUBENCH_API(GetErrorString)(status) + " (" +
                      GPUBENCH_API(GetErrorName)(status) + ")");
  }
}

// The same for the last launch.
inline void check_launch(const char* doing) {
  check(GPUBENCH_API(GetLastError)(), doing);
}

// As Linux spells it: 0000:c1:00.0.
inline std::string pci_address(int device) {
  std::string text(32, '\0');
  check(GPUBENCH_API(DeviceGetPCIBusId)(text.data(), static_cast<int>(text.size()), device),
        "asking for a GPU's address");
  for (char& letter : text) {
    letter = static_cast<char>(std::tolower(letter));
  }
  return text.substr(0, text.find('\0'));
}

// What launch code needs to know of a device.
struct Limits {
  std::string name;
  int multiprocessors;
  int warp_size;
  int threads_per_multiprocessor;
  std::size_t shared_bytes_per_block;  // with allow_shared_bytes()
  std::size_t shared_bytes_per_multiprocessor;
  std::size_t l2_bytes;
  bool clusters;
  bool cooperative_launch;
};

// Asks the runtime. Prefer limits().
inline Limits query_limits(int device) {
#if defined(GPUBENCH_HIP)
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, device), "reading the GPU's properties");
  const std::size_t shared_per_block = properties.sharedMemPerBlock;
  const std::size_t shared_per_multiprocessor = properties.maxSharedMemoryPerMultiProcessor;
  const bool clusters = false;
#else
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "reading the GPU's properties");
  const std::size_t shared_per_block = properties.sharedMemPerBlockOptin;
  const std::size_t shared_per_multiprocessor = properties.sharedMemPerMultiprocessor;
  const bool clusters = properties.clusterLaunch != 0;
#endif
  return {.name = properties.name,
          .multiprocessors = properties.multiProcessorCount,
          .warp_size = properties.warpSize,
          .threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor,
          .shared_bytes_per_block = shared_per_block,
          .shared_bytes_per_multiprocessor = shared_per_multiprocessor,
          .l2_bytes = static_cast<std::size_t>(properties.l2CacheSize),
          .clusters = clusters,
          .cooperative_launch = properties.cooperativeLaunch != 0};
}

// Of the calling thread's current device. Cached, because the query takes milliseconds.
inline const Limits& limits() {
  thread_local std::unordered_map<int, Limits> by_device;
  int device = 0;
  check(GPUBENCH_API(GetDevice)(&device), "asking for the current GPU");
  if (!by_device.contains(device)) {
    by_device.emplace(device, query_limits(device));
  }
  return by_device.at(device);
}

// Lets `kernel` use more than the default 48 KB of dynamic shared memory.
template <class Kernel>
void allow_shared_bytes(Kernel* kernel, std::size_t bytes) {
  check(GPUBENCH_API(FuncSetAttribute)(reinterpret_cast<const void*>(kernel),
                                       GPUBENCH_API(FuncAttributeMaxDynamicSharedMemorySize),
                                       static_cast<int>(bytes)),
        "raising a kernel's shared memory limit");
}

}  // namespace gpubench::gpu
