// The CPU as a device, for machines without a GPU.
#pragma once

#include "src/worker/device/device.hpp"

namespace gpubench {

DeviceRecord describe_host();
std::unique_ptr<Device> open_host(const DeviceRecord& record,
                                  std::optional<std::int64_t> eviction_bytes);

}  // namespace gpubench
