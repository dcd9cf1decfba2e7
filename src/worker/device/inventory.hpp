// Which devices there are, and which of them --device means.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gpubench/benchmark.hpp>

#include "src/worker/device/device.hpp"

namespace gpubench {

struct GpuInventory {
  std::vector<DeviceRecord> gpus;
  std::string problem;   // why there are none
  bool present = false;  // the machine has a card of this build's vendor, usable or not
};

GpuInventory find_gpus();

struct DeviceChoice {
  std::vector<DeviceRecord> devices;
  std::string note;  // why "auto" fell back on the host
};

// `request` is auto, gpu, host, or GPU indices such as 0,2. `find` is called only if it is needed.
// Throws UsageError or MachineError.
DeviceChoice choose_devices(const std::string& request,
                            const std::function<GpuInventory()>& find = find_gpus);

// Throws MachineError if this build cannot use the device.
std::unique_ptr<Device> open_device(const DeviceRecord& record,
                                    std::optional<std::int64_t> eviction_bytes);

std::unique_ptr<Sensors> sensors_of(const DeviceRecord& record);

Machine machine_of(const std::vector<DeviceRecord>& devices);

std::string_view backend_name(Backend backend);

}  // namespace gpubench
