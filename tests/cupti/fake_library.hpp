// What the stand-ins for CUPTI and for the CUDA driver do, and what they have been asked.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

struct FakeCupti {
  std::string failing;  // this function returns `status`
  int status = 999;
  int passes = 2;

  std::vector<std::string> calls{};  // of the range profiler, without "cuptiRangeProfiler"
  std::set<std::uint32_t> callbacks{};
  bool is_subscribed = false;
  int initializations = 0;  // less the deinitializations
  int host_objects = 0;
};

extern FakeCupti fake_cupti;

// The driver knows the first as a CUfunction with 16 bytes of local memory, and the second as a
// CUkernel with 344.
extern CUfunction const fake_function;
extern CUfunction const fake_kernel;

// As if a kernel of 264 blocks had run. Each counter of its range is `counted`.
void fake_launch(const char* name, CUfunction handle, double counted = 0);
void fake_unload();
