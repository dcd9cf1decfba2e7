// Stands in for HIP's header: one device, whose memory is the host's. All work is done before the
// call that queues it returns, so streams and events order nothing.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "tests/emulator/emulator.hpp"

enum [[nodiscard]] hipError_t {
  hipSuccess,
  hipErrorOutOfMemory,
  hipErrorInvalidConfiguration,
  hipErrorNotSupported,
};

enum {
  hipDeviceAttributeWallClockRate,
  hipEventDisableTiming,
  hipFuncAttributeMaxDynamicSharedMemorySize,
  hipMemcpyDefault,
  hipMemcpyDeviceToHost,
  hipMemcpyHostToDevice,
  hipStreamCaptureModeGlobal,
  hipStreamNonBlocking,
};

using hipStream_t = struct ihipStream_t*;
using hipEvent_t = struct ihipEvent_t*;
using hipGraph_t = struct ihipGraph*;
using hipGraphExec_t = struct hipGraphExec*;

namespace gpubench::emulator {

inline hipError_t last_error = hipSuccess;

// So little that the tests of huge arrays skip.
inline constexpr std::size_t memory_bytes = std::size_t{1} << 30;

inline constexpr auto do_nothing = [](auto...) { return hipSuccess; };
inline constexpr auto refuse = [](auto...) { return hipErrorNotSupported; };

}  // namespace gpubench::emulator

inline hipError_t hipGetLastError() {
  return std::exchange(gpubench::emulator::last_error, hipSuccess);
}
inline const char* hipGetErrorName(hipError_t error) {
  constexpr const char* names[]{"hipSuccess", "hipErrorOutOfMemory", "hipErrorInvalidConfiguration",
                                "hipErrorNotSupported"};
  return names[error];
}
inline const char* hipGetErrorString(hipError_t /*error*/) {
  return "refused by the emulator";
}

// An MI300X's, but for the number of multiprocessors.
struct hipDeviceProp_t {
  const char* name = "emulator";
  int multiProcessorCount = std::max(gpubench::emulator::settings().resident_blocks / 2, 1);
  int warpSize = gpubench::emulator::warp_size();
  int maxThreadsPerMultiProcessor = 2048;
  std::size_t sharedMemPerBlock = gpubench::emulator::settings().max_shared_bytes;
  std::size_t maxSharedMemoryPerMultiProcessor = gpubench::emulator::settings().max_shared_bytes;
  int l2CacheSize = 4 << 20;
  int cooperativeLaunch = 1;
};

inline hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int /*device*/) {
  *properties = {};
  return hipSuccess;
}
inline hipError_t hipGetDeviceCount(int* count) {
  *count = 1;
  return hipSuccess;
}
inline hipError_t hipGetDevice(int* device) {
  *device = 0;
  return hipSuccess;
}
inline hipError_t hipFuncSetAttribute(const void* /*kernel*/, int /*attribute*/, int shared_bytes) {
  return std::cmp_less_equal(shared_bytes, gpubench::emulator::settings().max_shared_bytes)
             ? hipSuccess
             : hipErrorInvalidConfiguration;
}

inline hipError_t hipMemGetInfo(std::size_t* free_bytes, std::size_t* all_bytes) {
  *free_bytes = *all_bytes = gpubench::emulator::memory_bytes;
  return hipSuccess;
}
template <class T>
hipError_t hipMalloc(T** memory, std::size_t bytes) {
  void* allocated = nullptr;
  if (bytes > gpubench::emulator::memory_bytes || posix_memalign(&allocated, 256, bytes) != 0) {
    return hipErrorOutOfMemory;
  }
  *memory = static_cast<T*>(std::memset(allocated, gpubench::emulator::poison, bytes));
  return hipSuccess;
}
inline hipError_t hipFree(void* memory) {
  std::free(memory);
  return hipSuccess;
}
inline hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, int /*direction*/,
                            hipStream_t /*stream*/ = nullptr) {
  std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
  return hipSuccess;
}
inline hipError_t hipMemset(void* to, int byte, std::size_t bytes,
                            hipStream_t /*stream*/ = nullptr) {
  std::fill_n(static_cast<char*>(to), bytes, static_cast<char>(byte));
  return hipSuccess;
}
#define hipMemcpyAsync hipMemcpy
#define hipMemsetAsync hipMemset

inline constexpr auto hipDeviceGetStreamPriorityRange = gpubench::emulator::do_nothing;
inline constexpr auto hipEventCreateWithFlags = gpubench::emulator::do_nothing;
inline constexpr auto hipEventDestroy = gpubench::emulator::do_nothing;
inline constexpr auto hipEventRecord = gpubench::emulator::do_nothing;
inline constexpr auto hipStreamCreate = gpubench::emulator::do_nothing;
inline constexpr auto hipStreamCreateWithPriority = gpubench::emulator::do_nothing;
inline constexpr auto hipStreamDestroy = gpubench::emulator::do_nothing;
inline constexpr auto hipStreamWaitEvent = gpubench::emulator::do_nothing;

inline constexpr auto hipDeviceGetAttribute = gpubench::emulator::refuse;
inline constexpr auto hipDeviceGetPCIBusId = gpubench::emulator::refuse;
inline constexpr auto hipGraphDestroy = gpubench::emulator::refuse;
inline constexpr auto hipGraphExecDestroy = gpubench::emulator::refuse;
inline constexpr auto hipGraphInstantiateWithFlags = gpubench::emulator::refuse;
inline constexpr auto hipGraphLaunch = gpubench::emulator::refuse;
inline constexpr auto hipStreamBeginCapture = gpubench::emulator::refuse;
inline constexpr auto hipStreamEndCapture = gpubench::emulator::refuse;
