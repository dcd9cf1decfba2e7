#include "src/worker/device/gpu/occupancy.hpp"

#if defined(GPUBENCH_CUDA) && __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#include <cuda_runtime_api.h>

#include <map>

namespace gpubench::gpu {
namespace {

// Where several resources run out together, the one that a kernel's author can most easily change.
const char* limit_among(unsigned factors) {
  constexpr std::pair<unsigned, const char*> limits[]{{OCC_LIMIT_REGISTERS, "registers"},
                                                      {OCC_LIMIT_SHARED_MEMORY, "shared_memory"},
                                                      {OCC_LIMIT_BLOCKS, "block_count"},
                                                      {OCC_LIMIT_WARPS, "block_size"}};
  for (const auto& [factor, name] : limits) {
    if ((factors & factor) != 0) {
      return name;
    }
  }
  return "";
}

// Kept, because the query takes milliseconds.
const std::optional<cudaDeviceProp>& cached_properties(std::uint32_t device) {
  thread_local std::map<std::uint32_t, std::optional<cudaDeviceProp>> by_device;
  const auto [entry, is_new] = by_device.try_emplace(device);
  if (is_new &&
      cudaGetDeviceProperties(&entry->second.emplace(), static_cast<int>(device)) != cudaSuccess) {
    entry->second.reset();
    cudaGetLastError();  // or the next wait would report it, and fail the case
  }
  return entry->second;
}

}  // namespace

std::optional<Occupancy> occupancy_on(const cudaDeviceProp& gpu, const KernelLaunch& launch) {
  const cudaOccDeviceProp properties(gpu);
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = gpu.maxThreadsPerBlock;
  kernel.numRegs = static_cast<int>(launch.registers);
  kernel.sharedSizeBytes = launch.static_shared_bytes;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;  // it has run, so it was allowed this much
  kernel.maxDynamicSharedSizeBytes = launch.dynamic_shared_bytes;
  cudaOccDeviceState state;
  state.carveoutConfig = launch.carveout_percent.value_or(SHAREDMEM_CARVEOUT_DEFAULT);
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &kernel, &state,
                                              static_cast<int>(launch.threads_per_block()),
                                              launch.dynamic_shared_bytes) != CUDA_OCC_SUCCESS) {
    return std::nullopt;
  }
  return occupancy_of(launch, result.activeBlocksPerMultiprocessor,
                      {gpu.multiProcessorCount, gpu.maxThreadsPerMultiProcessor, gpu.warpSize},
                      limit_among(result.limitingFactors));
}

void add_occupancy(std::vector<Activity>& activities) {
  for (Activity& activity : activities) {
    if (activity.launch) {
      if (const auto& gpu = cached_properties(activity.device)) {
        activity.launch->occupancy = occupancy_on(*gpu, *activity.launch);
      }
    }
  }
}

}  // namespace gpubench::gpu
#else
void gpubench::gpu::add_occupancy(std::vector<Activity>& /*activities*/) {}
#endif
