// What lasts from one case to the next within a worker.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include <gpubench/ranks.hpp>

#include "src/model/settings.hpp"
#include "src/worker/device/device.hpp"
#include "src/worker/sampling/power.hpp"

namespace gpubench {

struct WorkerContext {
  // Opens the first of the devices. `own_processes` counts this run's workers on its card.
  WorkerContext(std::vector<DeviceRecord> chosen, const Settings& wanted, int own_processes = 1);

  DeviceRecord& record() { return devices.front(); }

  // Adds the ceilings and the floor of the chosen timer to that record, unless it has them.
  void calibrate();

  std::vector<DeviceRecord> devices;
  Settings settings;
  Machine machine;
  std::unique_ptr<Device> device;
  Clock& clock = system_clock();
  ThermalGate gate;
  PowerMonitor power;
  Placement placement;  // these three are of the case that is running
  bool varies_inputs = true;
  std::optional<double> race_cutoff_us;
  std::optional<double> host_gb_per_s;  // its fastest rate, once a case has come near it
  std::set<std::string> tried_ceilings;
  std::map<std::string, Allocation> memos;
};

}  // namespace gpubench
