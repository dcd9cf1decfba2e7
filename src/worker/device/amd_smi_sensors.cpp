// AMD SMI's structs change with every major version, so this takes them from its header, and loads
// only the library of that version. They have also grown within one, so each gets room to spare.
#include "src/worker/device/amd_smi_sensors.hpp"

#include <amd_smi/amdsmi.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <sstream>
#include <utility>
#include <vector>

#include <gpubench/library.hpp>

#include "src/worker/device/versions.hpp"

namespace gpubench {
namespace {

#if defined(AMDSMI_LIB_VERSION_YEAR)  // before ROCm 7
constexpr int smi_version = AMDSMI_LIB_VERSION_YEAR;
#else
constexpr int smi_version = AMDSMI_LIB_VERSION_MAJOR;
#endif

// The SMU_THROTTLER bits of Linux's amdgpu_smu.h: power and current, then temperatures. Not that of
// the hot spot, bit 36, which some Radeon cards set all the time.
constexpr std::uint64_t power_throttlers = 0xffff'ffff;
constexpr std::uint64_t heat_throttlers = 0x00ff'ffef'0000'0000;

template <class Function>
amdsmi_status_t call_smi(const char* symbol, auto... arguments) {
  static Library library("AMD SMI", {fmt::format("libamd_smi.so.{}", smi_version)});
  Function* function = library.find<Function>(symbol);
  return function == nullptr ? AMDSMI_STATUS_NOT_SUPPORTED : function(arguments...);
}

#define GPUBENCH_SMI(function, ...) call_smi<decltype(function)>(#function, __VA_ARGS__)

// A struct for the library to fill, which may take it to be larger than the header says.
template <class Struct>
struct WithRoom : Struct {
  std::array<char, 3 * sizeof(Struct) + 4096> spare;
};

// A process that has opened any card may be listed under all, with a few MB on those it ignores.
bool uses_card(const amdsmi_proc_info_t& process) {
  constexpr std::uint64_t min_bytes = 16 << 20;
  return std::max(process.mem, process.memory_usage.vram_mem) >= min_bytes;
}

// A figure that the card lacks has all its bits set.
template <class Raw>
std::optional<Raw> first_reported(std::initializer_list<Raw> figures) {
  for (const Raw figure : figures) {
    if (figure != std::numeric_limits<Raw>::max()) {
      return figure;
    }
  }
  return std::nullopt;
}

// From MI300 on, a card counts the cycles in which it was held back, and has no bits for the
// moment.
struct ThrottledCycles {
  std::uint64_t by_heat;
  std::uint64_t by_power;
};

template <class Metrics>
std::optional<ThrottledCycles> throttled_cycles(const Metrics& metrics) {
  if constexpr (requires { metrics.ppt_residency_acc; }) {  // from ROCm 6.3 on
    if (first_reported({metrics.ppt_residency_acc})) {
      return {{metrics.prochot_residency_acc + metrics.socket_thm_residency_acc +
                   metrics.vr_thm_residency_acc + metrics.hbm_thm_residency_acc,
               metrics.ppt_residency_acc}};
    }
  }
  return std::nullopt;
}

class AmdSmiSensors final : public Sensors {
 public:
  explicit AmdSmiSensors(amdsmi_processor_handle card) : card_(card) {}

  // One table has it all. The call for violations would sleep for 100 ms.
  Reading read() override {
    WithRoom<amdsmi_gpu_metrics_t> metrics{};
    if (GPUBENCH_SMI(amdsmi_get_gpu_metrics_info, card_, &metrics) != AMDSMI_STATUS_SUCCESS) {
      return {};
    }
    Reading reading{
        .temperature_c = first_reported({metrics.temperature_edge, metrics.temperature_hotspot}),
        .clock_mhz = first_reported({metrics.current_gfxclk, metrics.current_gfxclks[0]}),
        .power_w = first_reported({metrics.current_socket_power, metrics.average_socket_power})};
    if (const auto cycles = throttled_cycles(metrics)) {
      const ThrottledCycles before = std::exchange(cycles_, cycles).value_or(*cycles);
      reading.too_hot = cycles->by_heat != before.by_heat;
      reading.power_capped = cycles->by_power != before.by_power;
    } else if (const auto throttlers = first_reported({metrics.indep_throttle_status})) {
      reading.too_hot = (*throttlers & heat_throttlers) != 0;
      reading.power_capped = (*throttlers & power_throttlers) != 0;
    }
    return reading;
  }

  // In a container the list has the host's ids, so this run's processes can only be counted.
  std::optional<int> other_processes(int own) override {
    constexpr std::uint32_t max_count = 256;
    std::vector<amdsmi_proc_info_t> list(std::size_t{4} * max_count);
    std::uint32_t count = max_count;
    const auto status = GPUBENCH_SMI(amdsmi_get_gpu_process_list, card_, &count, list.data());
    if (status != AMDSMI_STATUS_SUCCESS && status != AMDSMI_STATUS_OUT_OF_RESOURCES) {
      return std::nullopt;
    }
    count = std::min(count, max_count);
    const auto is_set = [](std::byte byte) { return byte != std::byte{}; };
    if (std::ranges::any_of(std::as_bytes(std::span(list).subspan(count)), is_set)) {
      return std::nullopt;  // the library's entries are larger than the header's
    }
    list.resize(count);
    if (std::erase_if(list, [](const auto& one) { return std::cmp_equal(one.pid, getpid()); }) >
        0) {
      own = std::max(own - 1, 0);
    }
    return std::max(static_cast<int>(std::ranges::count_if(list, uses_card)) - own, 0);
  }

  std::optional<double> power_limit_w() override {
    WithRoom<amdsmi_power_cap_info_t> microwatts{};
    if (GPUBENCH_SMI(amdsmi_get_power_cap_info, card_, 0U, &microwatts) != AMDSMI_STATUS_SUCCESS ||
        microwatts.power_cap == 0) {
      return std::nullopt;
    }
    return static_cast<double>(microwatts.power_cap) / 1e6;
  }

  std::optional<double> energy_j() override {
    std::uint64_t steps = 0;
    float microjoules_per_step = 0;
    std::uint64_t timestamp = 0;
    if (GPUBENCH_SMI(amdsmi_get_energy_count, card_, &steps, &microjoules_per_step, &timestamp) !=
            AMDSMI_STATUS_SUCCESS ||
        steps == 0 || !first_reported({steps})) {
      return std::nullopt;
    }
    return static_cast<double>(steps) * microjoules_per_step / 1e6;
  }

 private:
  amdsmi_processor_handle card_;
  std::optional<ThrottledCycles> cycles_;  // at the last reading
};

amdsmi_bdf_t packed_address(const std::string& pci_address) {
  std::istringstream text(pci_address);
  std::uint64_t packed = 0;
  for (const int shift : {16, 8, 3, 0}) {  // domain, bus, device, function
    std::uint64_t field = 0;
    (text >> std::hex >> field).ignore();
    packed |= field << shift;
  }
  return {.as_uint = packed};
}

}  // namespace

std::unique_ptr<Sensors> amd_smi_sensors(const std::string& pci_address) {
  static const bool started =
      GPUBENCH_SMI(amdsmi_init, AMDSMI_INIT_AMD_GPUS) == AMDSMI_STATUS_SUCCESS;
  amdsmi_processor_handle card = nullptr;
  if (!started || GPUBENCH_SMI(amdsmi_get_processor_handle_from_bdf, packed_address(pci_address),
                               &card) != AMDSMI_STATUS_SUCCESS) {
    return std::make_unique<Sensors>();
  }
  if (WithRoom<amdsmi_driver_info_t> driver{};
      GPUBENCH_SMI(amdsmi_get_gpu_driver_info, card, &driver) == AMDSMI_STATUS_SUCCESS) {
    known_versions()["driver"] = driver.driver_version;
  }
  return std::make_unique<AmdSmiSensors>(card);
}

}  // namespace gpubench
