#include "src/worker/device/inventory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/worker/device/gpu/gpu.hpp"
#include "src/worker/device/host/host_device.hpp"

namespace gpubench {
namespace {

std::vector<std::size_t> parse_indices(const std::string& request) {
  std::vector<std::size_t> indices;
  for (const std::string& part : split_unescaped(request, ',')) {
    const std::string digits = trimmed(part);
    const char* end = digits.data() + digits.size();
    std::size_t index = 0;
    const auto parsed = std::from_chars(digits.data(), end, index);
    if (parsed.ec != std::errc{} || parsed.ptr != end || std::ranges::count(indices, index) > 0) {
      throw UsageError(fmt::format(
          "--device '{}': write auto, gpu, host, or different GPU indices such as 0,2", request));
    }
    indices.push_back(index);
  }
  return indices;
}

}  // namespace

GpuInventory find_gpus() {
  if constexpr (built_for_gpu) {
    return gpu::list_gpus();
  }
  return {.problem = "this build has no GPU support (GPUBENCH_BACKEND=NONE)"};
}

DeviceChoice choose_devices(const std::string& request, const std::function<GpuInventory()>& find) {
  const std::string word = trimmed(request);
  if (same_name(word, "host") || same_name(word, "cpu")) {
    return {.devices = {describe_host()}};
  }
  const bool automatic = same_name(word, "auto");
  const auto indices =
      automatic || same_name(word, "gpu") ? std::vector<std::size_t>{} : parse_indices(word);
  const GpuInventory inventory = find();
  if (inventory.gpus.empty() && automatic && !inventory.present) {
    return {.devices = {describe_host()},
            .note = fmt::format("no GPU ({}), so the cases run on the host CPU, at smaller sizes",
                                inventory.problem)};
  }
  if (inventory.gpus.empty()) {
    throw MachineError(
        fmt::format("no usable GPU: {}; --device host runs on the CPU", inventory.problem));
  }
  DeviceChoice choice{.devices = indices.empty() ? inventory.gpus : std::vector<DeviceRecord>{}};
  for (const std::size_t index : indices) {
    if (index >= inventory.gpus.size()) {
      throw MachineError(fmt::format("there is no GPU {}; 'gpubench devices' lists the {} visible",
                                     index, inventory.gpus.size()));
    }
    choice.devices.push_back(inventory.gpus[index]);
  }
  return choice;
}

std::unique_ptr<Device> open_device(const DeviceRecord& record,
                                    std::optional<std::int64_t> eviction_bytes) {
  if constexpr (built_for_gpu) {
    if (record.index) {
      return gpu::open(record, eviction_bytes);
    }
  }
  return open_host(record, eviction_bytes);
}

std::unique_ptr<Sensors> sensors_of(const DeviceRecord& record) {
  if constexpr (built_for_gpu) {
    if (record.index) {
      return gpu::open_sensors(record);
    }
  }
  return std::make_unique<Sensors>();
}

Machine machine_of(const std::vector<DeviceRecord>& devices) {
  const bool is_gpu = devices.front().index.has_value();
  return {.backend = is_gpu ? built_backend : Backend::host,
          .multiprocessors = devices.front().multiprocessors,
          .gpus = is_gpu ? std::ssize(devices) : 0,
          .architecture = devices.front().architecture};
}

std::string_view backend_name(Backend backend) {
  constexpr std::array names{"host", "cuda", "hip"};
  return names.at(static_cast<std::size_t>(backend));
}

}  // namespace gpubench
