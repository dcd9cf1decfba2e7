// What Linux says of this machine.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpubench {

// What can be taken without swapping, within the control group's limit.
std::int64_t host_free_bytes();

std::int64_t host_total_bytes();
std::int64_t host_cache_bytes();
std::string processor_name();

// Whether a display adapter or accelerator of this vendor ("0x10de") is on the PCI bus.
bool has_pci_gpu(std::string_view vendor);

}  // namespace gpubench
