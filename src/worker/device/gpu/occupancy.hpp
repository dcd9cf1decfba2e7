// How much of an NVIDIA GPU a launch can fill, from the toolkit's calculator.
#pragma once

#include <vector>

#include "src/worker/device/activity.hpp"

struct cudaDeviceProp;

namespace gpubench::gpu {

// Nothing if the calculator does not know this GPU. It calls no function of the runtime. CUDA only.
std::optional<Occupancy> occupancy_on(const cudaDeviceProp& gpu, const KernelLaunch& launch);

// For each kernel, on the GPU that it ran on. A failure only leaves it unknown.
void add_occupancy(std::vector<Activity>& activities);

}  // namespace gpubench::gpu
