// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each version has its own names
#include "tests/amd_smi/fake_library.hpp"

#include <algorithm>
#include <cstring>

namespace {

// Returns where the next struct of a list would go.
template <class Struct>
Struct* put(Struct* to, const Struct& value) {
  std::memcpy(to, &value, sizeof value);
  auto* const added = reinterpret_cast<char*>(to + 1);
  return reinterpret_cast<Struct*>(std::fill_n(added, fake_growth(), 0x55));
}

}  // namespace

std::vector<amdsmi_proc_info_t>& fake_processes() {
  static std::vector<amdsmi_proc_info_t> processes;
  return processes;
}

std::size_t& fake_growth() {
  static std::size_t bytes = 0;
  return bytes;
}

amdsmi_gpu_metrics_t& fake_metrics() {
  static amdsmi_gpu_metrics_t metrics;
  return metrics;
}

amdsmi_status_t amdsmi_init(uint64_t flags) {
  return flags == AMDSMI_INIT_AMD_GPUS ? AMDSMI_STATUS_SUCCESS : AMDSMI_STATUS_INVAL;
}

amdsmi_status_t amdsmi_get_processor_handle_from_bdf(amdsmi_bdf_t address,
                                                     amdsmi_processor_handle* card) {
  *card = &fake_metrics();
  const bool is_ours = address.domain_number == 1 && address.bus_number == 0xc1 &&
                       address.device_number == 3 && address.function_number == 2;
  return is_ours ? AMDSMI_STATUS_SUCCESS : AMDSMI_STATUS_API_FAILED;
}

amdsmi_status_t amdsmi_get_gpu_metrics_info(amdsmi_processor_handle card,
                                            amdsmi_gpu_metrics_t* metrics) {
  put(metrics, *static_cast<const amdsmi_gpu_metrics_t*>(card));
  return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_power_cap_info(amdsmi_processor_handle /*card*/, uint32_t /*sensor*/,
                                          amdsmi_power_cap_info_t* caps) {
  put(caps, {.power_cap = 750'000'000});
  return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_driver_info(amdsmi_processor_handle /*card*/,
                                           amdsmi_driver_info_t* driver) {
  put(driver, {.driver_version = "6.12.12"});
  return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_energy_count(amdsmi_processor_handle /*card*/, uint64_t* steps,
                                        float* resolution, uint64_t* timestamp) {
  *steps = 2'000'000;
  *resolution = 15.25F;
  *timestamp = 1;
  return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_process_list(amdsmi_processor_handle /*card*/, uint32_t* count,
                                            amdsmi_proc_info_t* list) {
  const std::size_t room = *count;
  *count = fake_processes().size();
  for (std::size_t i = 0; i < room && i < *count; ++i) {
    list = put(list, fake_processes()[i]);
  }
  return room == 0 || room >= *count ? AMDSMI_STATUS_SUCCESS : AMDSMI_STATUS_OUT_OF_RESOURCES;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
