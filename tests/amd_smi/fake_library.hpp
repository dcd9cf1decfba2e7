// What the stand-in for libamd_smi.so reports of its one card, at 0001:c1:03.2.
#pragma once

#include <amd_smi/amdsmi.h>

#include <cstddef>
#include <vector>

amdsmi_gpu_metrics_t& fake_metrics();
std::vector<amdsmi_proc_info_t>& fake_processes();

// By how many bytes the library's structs are larger than the header's, as in a later version.
std::size_t& fake_growth();
