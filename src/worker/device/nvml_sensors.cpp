#include "src/worker/device/nvml_sensors.hpp"

#include <array>

#include "src/worker/device/nvml_api.hpp"
#include "src/worker/device/versions.hpp"

namespace gpubench {
namespace {

// The status, or -1 where this NVML lacks the function.
template <class Signature>
int nvml(nvml_api::Function<Signature> function, auto... arguments) {
  auto* address = function.find();
  return address == nullptr ? -1 : address(arguments...);
}

class NvmlSensors final : public Sensors {
 public:
  explicit NvmlSensors(nvml_api::Card card) : card_(card) {}

  Reading read() override {
    Reading reading{.temperature_c = temperature_c(),
                    .clock_mhz = query<unsigned>(nvml_api::clock_mhz, 1, nvml_api::sm_clock),
                    .power_w = query<unsigned>(nvml_api::power_mw, 1000)};
    unsigned long long reasons = 0;
    if (nvml(nvml_api::clock_reasons, card_, &reasons) == nvml_api::success ||
        nvml(nvml_api::old_clock_reasons, card_, &reasons) == nvml_api::success) {
      reading.too_hot = (reasons & nvml_api::thermal_reasons) != 0;
      reading.power_capped = (reasons & nvml_api::power_reasons) != 0;
    }
    return reading;
  }

  std::optional<int> compute_processes() override {
    unsigned count = 0;
    const int status = nvml(nvml_api::compute_processes, card_, &count, nullptr);
    const bool counted = status == nvml_api::success || status == nvml_api::insufficient_size;
    return counted ? std::optional(static_cast<int>(count)) : std::nullopt;
  }

  std::optional<double> power_limit_w() override {
    return query<unsigned>(nvml_api::power_limit_mw, 1000);
  }

  std::optional<double> energy_j() override {
    return query<unsigned long long>(nvml_api::energy_mj, 1000);
  }

 private:
  template <class Raw>
  std::optional<double> query(auto function, double per_unit, auto... selector) const {
    Raw raw = 0;
    if (nvml(function, card_, selector..., &raw) != nvml_api::success) {
      return std::nullopt;
    }
    return static_cast<double>(raw) / per_unit;
  }

  std::optional<double> temperature_c() const {
    if (nvml_api::TemperatureQuery answer;
        nvml(nvml_api::temperature, card_, &answer) == nvml_api::success) {
      return answer.temperature;
    }
    return query<unsigned>(nvml_api::old_temperature, 1, nvml_api::die_sensor);
  }

  nvml_api::Card card_;
};

bool start_nvml() {
  if (nvml(nvml_api::init) != nvml_api::success) {
    return false;
  }
  std::array<char, 80> version{};
  if (nvml(nvml_api::driver_version, version.data(), unsigned{version.size()}) ==
      nvml_api::success) {
    known_versions()["driver"] = version.data();
  }
  return true;
}

}  // namespace

std::unique_ptr<Sensors> nvml_sensors(const std::string& uuid) {
  static const bool started = start_nvml();
  nvml_api::Card card = nullptr;
  if (started && nvml(nvml_api::card_by_uuid, uuid.c_str(), &card) == nvml_api::success) {
    return std::make_unique<NvmlSensors>(card);
  }
  return std::make_unique<Sensors>();
}

}  // namespace gpubench
