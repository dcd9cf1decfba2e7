// What the stand-in for libamd_smi.so reports of its one card, at 0001:c1:03.2.
#pragma once

#include <amd_smi/amdsmi.h>

amdsmi_gpu_metrics_t& fake_metrics();
