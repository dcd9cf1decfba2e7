#include "src/worker/device/nvml_sensors.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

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

using ProcessIds = std::vector<unsigned>;

std::optional<ProcessIds> listed(const decltype(nvml_api::compute_processes)& list,
                                 nvml_api::Card card) {
  constexpr unsigned max_processes = 1024;
  std::vector<nvml_api::Process> processes(max_processes);
  unsigned count = max_processes;
  if (nvml(list, card, &count, processes.data()) != nvml_api::success) {
    return std::nullopt;
  }
  ProcessIds ids(count);
  std::ranges::transform(processes.begin(), processes.begin() + count, ids.begin(),
                         &nvml_api::Process::id);
  std::ranges::sort(ids);
  return ids;
}

// Under MPS the clients have a list of their own. The usual one holds the server, and may hold
// them.
std::optional<ProcessIds> users_of(nvml_api::Card card) {
  std::optional<ProcessIds> direct =
      card == nullptr ? std::nullopt : listed(nvml_api::compute_processes, card);
  ProcessIds users =
      direct ? listed(nvml_api::mps_processes, card).value_or(ProcessIds{}) : ProcessIds{};
  if (users.empty()) {
    return direct;
  }
  std::erase_if(*direct, [&](unsigned id) { return std::ranges::binary_search(users, id); });
  users.insert(users.end(), direct->begin() + (direct->empty() ? 0 : 1), direct->end());
  return users;
}

class NvmlSensors final : public Sensors {
 public:
  // `used` is the card or its MIG slice; null where the slice cannot be told from the others.
  NvmlSensors(nvml_api::Card card, nvml_api::Card used, bool is_open)
      : card_(card),
        used_(used),
        earlier_users_(is_open ? ProcessIds{} : users_of(used).value_or(ProcessIds{})) {}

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

  // In a container NVML gives the host's ids, or leaves processes out. So they are counted, and
  // this run's only if opening the device has added one.
  std::optional<int> other_processes(int own) override {
    const std::optional<ProcessIds> users = users_of(used_);
    if (!users) {
      return std::nullopt;
    }
    if (!lists_us_) {
      lists_us_ = std::ranges::count(*users, static_cast<unsigned>(getpid())) > 0 ||
                  !std::ranges::is_permutation(*users, earlier_users_);
    }
    return std::max(static_cast<int>(users->size()) - (*lists_us_ ? own : 0), 0);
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
  nvml_api::Card used_;
  ProcessIds earlier_users_;
  std::optional<bool> lists_us_;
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

std::unique_ptr<Sensors> nvml_sensors(const std::string& uuid, bool is_open) {
  static const bool started = start_nvml();
  const auto find = [&](const std::string& name) {
    nvml_api::Card found = nullptr;
    return started && nvml(nvml_api::card_by_uuid, name.c_str(), &found) == nvml_api::success
               ? found
               : nullptr;
  };
  // CUDA gives the UUID of a MIG slice or of its card, and does not say which.
  nvml_api::Card named = find(uuid);
  named =
      named != nullptr ? named : find("MIG" + uuid.substr(std::min(uuid.find('-'), uuid.size())));
  if (named == nullptr) {
    return std::make_unique<Sensors>();
  }
  if (nvml_api::Card parent = nullptr;
      nvml(nvml_api::parent_of_slice, named, &parent) == nvml_api::success) {
    return std::make_unique<NvmlSensors>(parent, named, is_open);
  }
  unsigned mode = 0;
  unsigned pending_mode = 0;
  const bool is_sliced =
      nvml(nvml_api::mig_mode, named, &mode, &pending_mode) == nvml_api::success &&
      mode == nvml_api::mig_enabled;
  return std::make_unique<NvmlSensors>(named, is_sliced ? nullptr : named, is_open);
}

}  // namespace gpubench
