#include "src/worker/device/gpu/launch_log.hpp"

#if defined(GPUBENCH_HIP)
#include <atomic>
#include <memory>
#include <mutex>

#include <gpubench/gpu/runtime.hpp>

namespace gpubench::gpu {
namespace {

std::mutex log_mutex;  // launches may come from any thread
std::atomic<std::vector<LaunchLog::Entry>*> open_log = nullptr;

void set_open_log(std::vector<LaunchLog::Entry>* log) {
  const std::scoped_lock lock(log_mutex);
  open_log = log;
}

void note_launch(const LaunchLog::Entry& entry) {
  const std::scoped_lock lock(log_mutex);
  if (auto* const log = open_log.load()) {
    log->push_back(entry);
  }
}

std::optional<Occupancy> occupancy_by_runtime(const void* function, const KernelLaunch& launch) {
  int blocks = 0;
  if (hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function,
                                                   static_cast<int>(launch.threads_per_block()),
                                                   launch.dynamic_shared_bytes) != hipSuccess) {
    return std::nullopt;
  }
  try {
    const Limits& gpu = limits();
    return occupancy_of(launch, blocks,
                        {gpu.multiprocessors, gpu.threads_per_multiprocessor, gpu.warp_size}, "");
  } catch (const DeviceError&) {
    return std::nullopt;
  }
}

}  // namespace

void LaunchLog::record(const std::function<void()>& call) {
  set_open_log(&entries_);
  const std::shared_ptr<void> close(nullptr, [](void*) { set_open_log(nullptr); });
  call();
}

std::vector<Activity> LaunchLog::activities() const {
  std::vector<Activity> activities;
  for (const Entry& entry : entries_) {
    hipFuncAttributes attributes{};
    const char* name = hipKernelNameRefByPtr(entry.function, nullptr);
    if (name != nullptr && hipFuncGetAttributes(&attributes, entry.function) == hipSuccess) {
      KernelLaunch& launch = activities.emplace_back(Activity{.name = name}).launch.emplace();
      launch.grid = entry.grid;
      launch.block = entry.block;
      launch.registers = attributes.numRegs;
      launch.static_shared_bytes = static_cast<std::int64_t>(attributes.sharedSizeBytes);
      launch.dynamic_shared_bytes = entry.shared_bytes;
      launch.spill_bytes = attributes.localSizeBytes;
      launch.occupancy = occupancy_by_runtime(entry.function, launch);
    }
  }
  static_cast<void>(hipGetLastError());  // or the next wait would report it, and fail the case
  return activities;
}

}  // namespace gpubench::gpu

// The compiler turns <<<>>> into a call of hipLaunchKernel, and the linker's --wrap sends it here.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" {

hipError_t __real_hipLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                  std::size_t shared_bytes, hipStream_t stream);

hipError_t __wrap_hipLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                  std::size_t shared_bytes, hipStream_t stream) {
  const hipError_t status =
      __real_hipLaunchKernel(function, grid, block, arguments, shared_bytes, stream);
  if (gpubench::gpu::open_log != nullptr && status == hipSuccess) {
    gpubench::gpu::note_launch({function,
                                {grid.x, grid.y, grid.z},
                                {block.x, block.y, block.z},
                                static_cast<std::int64_t>(shared_bytes)});
  }
  return status;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
#else
namespace gpubench::gpu {

void LaunchLog::record(const std::function<void()>& call) {
  entries_.clear();
  call();
}

std::vector<Activity> LaunchLog::activities() const {
  return {};
}

}  // namespace gpubench::gpu
#endif
