// An NVIDIA card's sensors, through NVML. Only reads.
#pragma once

#include <memory>
#include <string>

#include "src/worker/sampling/instruments.hpp"

namespace gpubench {

// Sensors that read nothing if NVML is absent or does not know the card.
std::unique_ptr<Sensors> nvml_sensors(const std::string& uuid);

}  // namespace gpubench
