#include "src/worker/device/device_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gpubench/detail/units.hpp>

#include "src/worker/device/host/host_device.hpp"
#include "src/worker/device/inventory.hpp"
#include "src/worker/device/versions.hpp"

namespace gpubench {
namespace {

std::string sensors_text(Sensors& sensors) {
  const Reading reading = sensors.read();
  std::vector<std::string> parts;
  const auto add = [&](const auto& figure, const char* words) {
    if (figure) {
      parts.push_back(fmt::format(fmt::runtime(words), *figure));
    }
  };
  add(reading.temperature_c, "{:.0f} °C");
  add(reading.clock_mhz, "{:.0f} MHz");
  add(reading.power_w, "{:.0f} W");
  add(sensors.power_limit_w(), "limit {:.0f} W");
  add(sensors.other_processes(0), "{} compute processes");
  if (reading.too_hot) {
    parts.emplace_back(*reading.too_hot ? "slowed by heat" : "not slowed by heat");
  }
  if (sensors.energy_j()) {
    parts.emplace_back("an energy counter");
  }
  return parts.empty() ? "none, so there is no thermal gate"
                       : fmt::to_string(fmt::join(parts, ", "));
}

std::string gpu_text(const DeviceRecord& gpu) {
  return fmt::format(
      "GPU {}: {} ({}), {} multiprocessors, {}, {} of cache\n  UUID: {}\n  sensors: {}\n",
      gpu.index.value_or(0), gpu.name, gpu.architecture, gpu.multiprocessors,
      bytes_text(static_cast<double>(gpu.memory_bytes)),
      bytes_text(static_cast<double>(gpu.cache_bytes)), gpu.uuid, sensors_text(*sensors_of(gpu)));
}

}  // namespace

std::string devices_text() {
  const GpuInventory inventory = find_gpus();
  std::string text =
      inventory.gpus.empty() ? fmt::format("No usable GPU: {}\n", inventory.problem) : "";
  for (const DeviceRecord& gpu : inventory.gpus) {
    text += gpu_text(gpu);
  }
  const DeviceRecord host = describe_host();
  text += fmt::format("Host: {}, {} threads, {}\n", host.name, host.multiprocessors,
                      bytes_text(static_cast<double>(host.memory_bytes)));
  text += built_for_gpu ? fmt::format("This build: {} for {}, and the host\n",
                                      backend_name(built_backend), built_architectures())
                        : "This build: the host alone\n";
  for (const auto& [name, version] : known_versions()) {
    text += fmt::format("  {}: {}\n", name, version);
  }
  return text;
}

}  // namespace gpubench
