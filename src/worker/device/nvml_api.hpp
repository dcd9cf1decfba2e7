// The part of NVML's interface that the sensors use. Not every CUDA toolkit has nvml.h.
#pragma once

#include <gpubench/detail/library_function.hpp>

namespace gpubench::nvml_api {

inline Library& library() {
  static Library library("NVML", {"libnvidia-ml.so.1"});
  return library;
}

template <class Signature>
using Function = LibraryFunction<library, Signature>;

using Card = void*;

inline constexpr int success = 0;
inline constexpr int die_sensor = 0;
inline constexpr int sm_clock = 1;
inline constexpr unsigned long long power_reasons = 0x4 | 0x80;  // software cap, hardware brake
// Not the general hardware slowdown, 0x8: that also shows during a change of clock.
inline constexpr unsigned long long thermal_reasons = 0x20 | 0x40;

struct TemperatureQuery {
  unsigned version = sizeof(TemperatureQuery) | (1U << 24);
  int sensor = die_sensor;
  int temperature = 0;
};

struct Process {
  unsigned id;
  unsigned long long memory_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

inline constexpr unsigned mig_enabled = 1;

inline constexpr Function<int()> init{"nvmlInit_v2"};
inline constexpr Function<int(char*, unsigned)> driver_version{"nvmlSystemGetDriverVersion"};
inline constexpr Function<int(const char*, Card*)> card_by_uuid{"nvmlDeviceGetHandleByUUID"};
inline constexpr Function<int(Card, int, unsigned*)> clock_mhz{"nvmlDeviceGetClockInfo"};
inline constexpr Function<int(Card, unsigned*)> power_mw{"nvmlDeviceGetPowerUsage"};
inline constexpr Function<int(Card, unsigned*)> power_limit_mw{"nvmlDeviceGetEnforcedPowerLimit"};
inline constexpr Function<int(Card, unsigned long long*)> energy_mj{
    "nvmlDeviceGetTotalEnergyConsumption"};
inline constexpr Function<int(Card, unsigned*, Process*)> compute_processes{
    "nvmlDeviceGetComputeRunningProcesses_v3"};
inline constexpr Function<int(Card, unsigned*, Process*)> mps_processes{
    "nvmlDeviceGetMPSComputeRunningProcesses_v3"};
inline constexpr Function<int(Card, Card*)> parent_of_slice{
    "nvmlDeviceGetDeviceHandleFromMigDeviceHandle"};
inline constexpr Function<int(Card, unsigned*, unsigned*)> mig_mode{"nvmlDeviceGetMigMode"};

// NVML 13 deprecates the second of each pair, and older drivers lack the first.
inline constexpr Function<int(Card, unsigned long long*)> clock_reasons{
    "nvmlDeviceGetCurrentClocksEventReasons"};
inline constexpr Function<int(Card, unsigned long long*)> old_clock_reasons{
    "nvmlDeviceGetCurrentClocksThrottleReasons"};
inline constexpr Function<int(Card, TemperatureQuery*)> temperature{"nvmlDeviceGetTemperatureV"};
inline constexpr Function<int(Card, int, unsigned*)> old_temperature{"nvmlDeviceGetTemperature"};

}  // namespace gpubench::nvml_api
