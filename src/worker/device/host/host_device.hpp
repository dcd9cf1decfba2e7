// The CPU as a device, for machines without a GPU.
#pragma once

#include "src/worker/device/device.hpp"

namespace gpubench {

DeviceRecord describe_host();

// The fastest of a read, a write and a copy of this many bytes; 0 if they do not fit.
double measure_host_gb_per_s(std::int64_t bytes);

std::unique_ptr<Device> open_host(const DeviceRecord& record,
                                  std::optional<std::int64_t> eviction_bytes);

}  // namespace gpubench
