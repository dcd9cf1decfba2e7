#include "src/worker/context.hpp"

#include "src/worker/device/inventory.hpp"

namespace gpubench {

WorkerContext::WorkerContext(std::vector<DeviceRecord> chosen, const Settings& wanted,
                             int own_processes)
    : devices(std::move(chosen)),
      settings(wanted),
      machine(machine_of(devices)),
      device(open_device(devices.front(), settings.eviction_bytes)),
      gate(
          settings.thermal, device->sensors(), clock, [this] { device->heat(); }, own_processes),
      power(gate, clock, [this] { return device->measure_clock_mhz(); }) {}

void WorkerContext::calibrate() {
  constexpr std::array kinds{TimerKind::blocked_events, TimerKind::kernel, TimerKind::graph};
  device->calibrate(record(), kinds.at(static_cast<std::size_t>(settings.timer)));
}

}  // namespace gpubench
