#include "src/worker/device/host/host_facts.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>

#include <gpubench/detail/text.hpp>

namespace gpubench {
namespace {

// The rest of the first line that starts with `key`.
std::string entry_of(const std::filesystem::path& path, std::string_view key = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) {
      return line.substr(std::min(line.find_first_not_of(" \t:", key.size()), line.size()));
    }
  }
  return "";
}

// 0 where there is no number.
std::int64_t number_of(const std::filesystem::path& path, std::string_view key = "") {
  return std::strtoll(entry_of(path, key).c_str(), nullptr, 10);
}

}  // namespace

std::int64_t host_free_bytes() {
  std::int64_t available = number_of("/proc/meminfo", "MemAvailable") * 1024;
  const std::filesystem::path root = "/sys/fs/cgroup";
  for (std::filesystem::path group = entry_of("/proc/self/cgroup", "0::/");;
       group = group.parent_path()) {
    const std::filesystem::path folder = root / group;
    if (const std::int64_t limit = number_of(folder / "memory.max"); limit > 0) {
      const std::int64_t cached = number_of(folder / "memory.stat", "file ");
      available = std::min(available, limit - number_of(folder / "memory.current") + cached);
    }
    if (group.empty()) {
      return available;
    }
  }
}

std::int64_t host_total_bytes() {
  return number_of("/proc/meminfo", "MemTotal") * 1024;
}

std::int64_t host_cache_bytes() {
  return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
}

std::string processor_name() {
  const std::string name = trimmed(entry_of("/proc/cpuinfo", "model name"));
  return name.empty() ? "CPU" : name;
}

bool has_pci_gpu(std::string_view vendor) {
  std::error_code no_bus;
  return std::ranges::any_of(std::filesystem::directory_iterator("/sys/bus/pci/devices", no_bus),
                             [&](const auto& device) {
                               const std::string kind = entry_of(device.path() / "class");
                               return entry_of(device.path() / "vendor") == vendor &&
                                      (kind.starts_with("0x03") || kind.starts_with("0x12"));
                             });
}

}  // namespace gpubench
