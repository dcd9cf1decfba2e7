// The Profiler of the current GPU.
#pragma once

#include <memory>

#include "src/worker/device/profiler.hpp"

namespace gpubench::gpu {

std::unique_ptr<Profiler> make_gpu_profiler();

}  // namespace gpubench::gpu
