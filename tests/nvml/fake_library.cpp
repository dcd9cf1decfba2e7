// A stand-in for NVML, with one card, "GPU-card", and one MIG slice of it, "MIG-slice".
#include "tests/nvml/fake_library.hpp"

#include <string_view>

FakeNvml fake_nvml;

namespace {

constexpr int not_supported = 3;
constexpr int not_found = 6;

int card = 0;
int slice = 0;

struct ProcessInfo {
  unsigned id;
  unsigned long long memory_bytes;
  unsigned instances[2];
};

int list(const std::vector<unsigned>& ids, unsigned* count, ProcessInfo* processes) {
  *count = 0;
  for (const unsigned id : ids) {
    processes[(*count)++].id = id;
  }
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's
extern "C" {

int nvmlInit_v2() {
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, void** found) {
  const std::string_view name = uuid;
  *found = name == "GPU-card" ? &card : (name == "MIG-slice" ? &slice : nullptr);
  return *found == nullptr ? not_found : 0;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(void* device, void** parent) {
  *parent = &card;
  return device == &slice ? 0 : not_supported;
}

int nvmlDeviceGetMigMode(void* /*device*/, unsigned* mode, unsigned* pending) {
  *mode = *pending = fake_nvml.is_sliced ? 1 : 0;
  return 0;
}

int nvmlDeviceGetTemperature(void* device, int /*sensor*/, unsigned* celsius) {
  *celsius = 41;
  return device == &card ? 0 : not_supported;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* device, unsigned* count, ProcessInfo* processes) {
  return list(device == &card ? fake_nvml.on_card : fake_nvml.on_slice, count, processes);
}

int nvmlDeviceGetMPSComputeRunningProcesses_v3(void* /*device*/, unsigned* count,
                                               ProcessInfo* processes) {
  return list(fake_nvml.mps_clients, count, processes);
}
}
// NOLINTEND(readability-identifier-naming)
