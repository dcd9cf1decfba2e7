// An NVIDIA card's sensors, through NVML. Only reads.
#pragma once

#include <memory>
#include <string>

#include "src/worker/sampling/instruments.hpp"

namespace gpubench {

// Sensors that read nothing if NVML is absent or does not know the card. `is_open` says that this
// process uses the card already, as a framework in it may.
std::unique_ptr<Sensors> nvml_sensors(const std::string& uuid, bool is_open = false);

}  // namespace gpubench
