// An AMD card's sensors, through AMD SMI. Only reads.
#pragma once

#include <memory>
#include <string>

#include "src/worker/sampling/instruments.hpp"

namespace gpubench {

// By PCI address, such as 0000:c1:00.0, since AMD SMI and HIP number the cards differently. Sensors
// that read nothing if AMD SMI is absent or does not know the card. Only built with
// GPUBENCH_AMD_SMI.
std::unique_ptr<Sensors> amd_smi_sensors(const std::string& pci_address);

}  // namespace gpubench
