#include "src/worker/device/nvml_sensors.hpp"

#include <array>

#include <gpubench/library.hpp>

#include "src/worker/device/versions.hpp"

namespace gpubench {
namespace {

// From nvml.h, which not every CUDA toolkit has.
using Card = struct NvmlCard*;
constexpr int success = 0;
constexpr int insufficient_size = 7;
constexpr int die_sensor = 0;
constexpr int sm_clock = 1;
constexpr unsigned long long power_reasons = 0x4 | 0x80;  // software cap, hardware brake
// Not the general hardware slowdown, 0x8: that also shows during a change of clock.
constexpr unsigned long long thermal_reasons = 0x20 | 0x40;

struct TemperatureQuery {
  unsigned version = sizeof(TemperatureQuery) | (1U << 24);
  int sensor = die_sensor;
  int temperature = 0;
};

// The status, or -1 where this NVML lacks the function.
template <class... Parameters>
int nvml(const char* symbol, Parameters... arguments) {
  static Library library("NVML", {"libnvidia-ml.so.1"});
  auto* function = library.find<int(Parameters...)>(symbol);
  return function == nullptr ? -1 : function(arguments...);
}

class NvmlSensors final : public Sensors {
 public:
  explicit NvmlSensors(Card card) : card_(card) {}

  Reading read() override {
    Reading reading{.temperature_c = temperature_c(),
                    .clock_mhz = query<unsigned>("nvmlDeviceGetClockInfo", 1, sm_clock),
                    .power_w = query<unsigned>("nvmlDeviceGetPowerUsage", 1000)};
    // NVML 13 deprecates the second name, and older drivers lack the first.
    unsigned long long reasons = 0;
    if (nvml("nvmlDeviceGetCurrentClocksEventReasons", card_, &reasons) == success ||
        nvml("nvmlDeviceGetCurrentClocksThrottleReasons", card_, &reasons) == success) {
      reading.too_hot = (reasons & thermal_reasons) != 0;
      reading.power_capped = (reasons & power_reasons) != 0;
    }
    return reading;
  }

  std::optional<int> compute_processes() override {
    unsigned count = 0;
    const int status =
        nvml("nvmlDeviceGetComputeRunningProcesses_v3", card_, &count, static_cast<void*>(nullptr));
    const bool counted = status == success || status == insufficient_size;
    return counted ? std::optional(static_cast<int>(count)) : std::nullopt;
  }

  std::optional<double> power_limit_w() override {
    return query<unsigned>("nvmlDeviceGetEnforcedPowerLimit", 1000);
  }

  std::optional<double> energy_j() override {
    return query<unsigned long long>("nvmlDeviceGetTotalEnergyConsumption", 1000);
  }

 private:
  template <class Raw>
  std::optional<double> query(const char* symbol, double per_unit, auto... selector) const {
    Raw raw = 0;
    if (nvml(symbol, card_, selector..., &raw) != success) {
      return std::nullopt;
    }
    return static_cast<double>(raw) / per_unit;
  }

  std::optional<double> temperature_c() const {
    if (TemperatureQuery answer; nvml("nvmlDeviceGetTemperatureV", card_, &answer) == success) {
      return answer.temperature;
    }
    return query<unsigned>("nvmlDeviceGetTemperature", 1, die_sensor);
  }

  Card card_;
};

bool start_nvml() {
  if (nvml("nvmlInit_v2") != success) {
    return false;
  }
  std::array<char, 80> version{};
  if (nvml("nvmlSystemGetDriverVersion", version.data(), unsigned{version.size()}) == success) {
    known_versions()["driver"] = version.data();
  }
  return true;
}

}  // namespace

std::unique_ptr<Sensors> nvml_sensors(const std::string& uuid) {
  static const bool started = start_nvml();
  Card card = nullptr;
  if (started && nvml("nvmlDeviceGetHandleByUUID", uuid.c_str(), &card) == success) {
    return std::make_unique<NvmlSensors>(card);
  }
  return std::make_unique<Sensors>();
}

}  // namespace gpubench
