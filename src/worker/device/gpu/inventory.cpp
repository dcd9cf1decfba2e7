#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include <gpubench/gpu/runtime.hpp>
#include <gpubench/library.hpp>

#include "src/worker/device/amd_smi_sensors.hpp"
#include "src/worker/device/gpu/gpu.hpp"
#include "src/worker/device/host/host_facts.hpp"
#include "src/worker/device/nvml_sensors.hpp"
#include "src/worker/device/versions.hpp"

namespace gpubench::gpu {
namespace {

#if defined(GPUBENCH_HIP)
using Properties = hipDeviceProp_t;
constexpr const char* vendor = "AMD";

// Without this, some versions of RCCL refuse to start on MI300. The runtime reads it once, and MPI
// may start the runtime, so it is set before main(). What the user has set stays.
[[maybe_unused]] const int keeps_scratch = setenv("HSA_NO_SCRATCH_RECLAIM", "1", 0);

// The bytes are hexadecimal digits already, or XX if the card has no id. The partitions of a card
// may share one. So the PCI address follows, and the machine's name if there is nothing else.
std::string uuid_text(const char* bytes, int index) {
  const std::string id(bytes, strnlen(bytes, sizeof(hipUUID)));
  utsname system{};
  uname(&system);
  const bool has_id = id.find_first_not_of("X0") != std::string::npos;
  return "GPU-" + (has_id ? id : system.nodename) + "@" + pci_address(index);
}

bool is_card_present() {
  return has_pci_gpu("0x1002") || std::filesystem::exists("/dev/kfd");
}

std::string version_text(int version) {
  return std::to_string(version / 10'000'000) + "." + std::to_string(version / 100'000 % 100);
}

std::string architecture_of(const Properties& properties) {
  const std::string name = properties.gcnArchName;  // with features after a colon
  return name.substr(0, name.find(':'));
}

// The runtime does not report the Infinity Cache behind L2, so this is the largest of the family.
std::int64_t last_level_cache_bytes(const Properties& properties) {
  constexpr std::pair<const char*, std::int64_t> mebibytes[]{
      {"gfx90", 0}, {"gfx101", 0}, {"gfx103", 128}, {"gfx11", 96}, {"gfx120", 64}, {"", 256}};
  const auto* const family = std::ranges::find_if(mebibytes, [&](const auto& entry) {
    return architecture_of(properties).starts_with(entry.first);
  });
  return std::max<std::int64_t>(properties.l2CacheSize, family->second << 20);
}

std::string cause_of(Status status, int /*driver*/, int /*runtime*/) {
  if (!std::filesystem::exists("/dev/kfd")) {
    return "no driver is installed (/dev/kfd is missing)";
  }
  return status == hipErrorNoDevice
             ? "none is visible; check HIP_VISIBLE_DEVICES, and that you may open /dev/kfd"
             : hipGetErrorString(status);
}
#else
using Properties = cudaDeviceProp;
constexpr const char* vendor = "NVIDIA";

std::string uuid_text(const char* bytes, int /*index*/) {
  std::ostringstream text;
  text << "GPU" << std::hex << std::setfill('0');
  for (int i = 0; i < 16; ++i) {
    text << (i == 0 || i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "") << std::setw(2)
         << int{static_cast<unsigned char>(bytes[i])};
  }
  return text.str();
}

bool is_card_present() {
  return has_pci_gpu("0x10de") || std::filesystem::exists("/dev/nvidia0");
}

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

// The runtime cannot tell without making one.
bool has_context(int index) {
  static Library driver("the CUDA driver", {"libcuda.so.1"});
  auto* const get_state = driver.find<int(int, unsigned*, int*)>("cuDevicePrimaryCtxGetState");
  unsigned flags = 0;
  int is_active = 0;
  return get_state != nullptr && get_state(index, &flags, &is_active) == 0 && is_active != 0;
}

std::string architecture_of(const Properties& properties) {
  return "sm_" + std::to_string(properties.major * 10 + properties.minor);
}

std::int64_t last_level_cache_bytes(const Properties& properties) {
  return properties.l2CacheSize;
}

std::string cause_of(Status status, int driver, int runtime) {
  // A missing driver reads as an insufficient one too, but reports version 0.
  if (driver == 0 || status == cudaErrorStubLibrary) {
    return "no driver is installed";
  }
  if (status == cudaErrorInsufficientDriver) {
    return "the driver is too old: it supports CUDA " + version_text(driver) +
           ", and this build needs " + version_text(runtime);
  }
  return status == cudaErrorNoDevice ? "none is visible; check CUDA_VISIBLE_DEVICES"
                                     : cudaGetErrorString(status);
}
#endif

DeviceRecord describe(int index) {
  Properties properties{};
  check(GPUBENCH_API(GetDeviceProperties)(&properties, index), "reading the GPU's properties");
  return {.backend = std::string(backend_name(built_backend)),
          .name = properties.name,
          .uuid = uuid_text(properties.uuid.bytes, index),
          .architecture = architecture_of(properties),
          .index = index,
          .multiprocessors = properties.multiProcessorCount,
          .memory_bytes = static_cast<std::int64_t>(properties.totalGlobalMem),
          .cache_bytes = last_level_cache_bytes(properties)};
}

}  // namespace

std::unique_ptr<Sensors> open_sensors([[maybe_unused]] const DeviceRecord& record) {
#if defined(GPUBENCH_CUDA)
  return nvml_sensors(record.uuid, has_context(static_cast<int>(*record.index)));
#elif defined(GPUBENCH_AMD_SMI)
  return amd_smi_sensors(pci_address(static_cast<int>(*record.index)));
#else
  return std::make_unique<Sensors>();
#endif
}

GpuInventory list_gpus() {
  int count = 0;
  int driver = 0;
  const Status status = GPUBENCH_API(GetDeviceCount)(&count);
  static_cast<void>(GPUBENCH_API(DriverGetVersion)(&driver));
#if defined(GPUBENCH_HIP)
  const int runtime = HIP_VERSION;
#else
  const int runtime = CUDART_VERSION;
#endif
  if (status != GPUBENCH_API(Success) || count == 0) {
    const bool present = is_card_present();
    const std::string cause = cause_of(
        count == 0 && status == GPUBENCH_API(Success) ? GPUBENCH_API(ErrorNoDevice) : status,
        driver, runtime);
    return {.problem = present ? std::string("an ") + vendor + " GPU is present, but " + cause
                               : std::string("no ") + vendor + " GPU was found, and " + cause,
            .present = present};
  }
  known_versions()["runtime"] = version_text(runtime);
  known_versions()["driver_api"] = version_text(driver);
  GpuInventory inventory{.present = true};
  for (int index = 0; index < count; ++index) {
    inventory.gpus.push_back(describe(index));
  }
  return inventory;
}

}  // namespace gpubench::gpu
