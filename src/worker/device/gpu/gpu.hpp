// What host code may call of this folder, without a vendor's headers. Absent from a host-only
// build.
#pragma once

#include "src/worker/device/inventory.hpp"

namespace gpubench::gpu {

GpuInventory list_gpus();
std::unique_ptr<Sensors> open_sensors(const DeviceRecord& record);
std::unique_ptr<Device> open(const DeviceRecord& record,
                             std::optional<std::int64_t> eviction_bytes);

// These act on the current GPU.
Allocation try_allocate(std::size_t bytes, Memory memory);  // null if it does not fit
std::int64_t free_bytes();
void set_bytes(void* data, unsigned char value, std::size_t bytes, Stream stream);
void copy_and_wait(void* to, const void* from, std::size_t bytes, Stream stream);

}  // namespace gpubench::gpu
