// Times a call by the GPU's own records of the work in it, without the events' overhead.
#pragma once

#include <memory>

#include "src/worker/device/device.hpp"

namespace gpubench::gpu {

// A sample is the time during which any kernel, copy or memset of the call was running.
// Throws MachineError where there are no such records.
std::unique_ptr<DeviceTimer> make_kernel_timer(Device& device, const TimedWork& work,
                                               double step_us);

}  // namespace gpubench::gpu
