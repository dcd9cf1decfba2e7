// The kernels that a call launches on an AMD GPU, with what HIP's function attributes say of them.
// It sees the launches that are linked into this program, and none of a shared library's.
#pragma once

#include <functional>
#include <vector>

#include "src/worker/device/activity.hpp"

namespace gpubench::gpu {

// There can be one at a time. Under CUDA it stays empty.
class LaunchLog {
 public:
  // Makes the call, and notes its launches.
  void record(const std::function<void()>& call);

  // In the order of their launches, and without times. The device must have been waited for.
  std::vector<Activity> activities() const;

  struct Entry {
    const void* function;
    KernelLaunch::Dimensions grid;
    KernelLaunch::Dimensions block;
    std::int64_t shared_bytes;
  };

 private:
  std::vector<Entry> entries_;
};

}  // namespace gpubench::gpu
