// Measures the timer and the card themselves.
#pragma once

#include "src/worker/device/device.hpp"

namespace gpubench::gpu {

// Sets the floor, which is the time of an empty kernel, and the step.
void calibrate_timer(Device& device, TimerKind kind, DeviceRecord& record);

// Nothing if the card has too little memory free.
Ceilings measure_memory_ceilings(Device& device, const DeviceRecord& record);
std::optional<double> measure_matrix_ceiling(Device& device, std::string_view type,
                                             const Device::WorkTimer& time_us);

// Throws MachineError if the executable holds no code that this GPU can run.
void require_code_for(const DeviceRecord& record);

}  // namespace gpubench::gpu
