// Stands in for HIP's header: the language's keywords and launches.
#pragma once

#include <hip/device_functions.h>
#include <hip/hip_runtime_api.h>

#define __host__
#define __device__
#define __global__
#define __launch_bounds__(...)

// One section, which the emulator saves and restores when it changes blocks. Without `used`, the
// compiler would take the variables to start as zero.
#define __shared__ __attribute__((section("emulated_shared"), used)) static

#define HIP_DYNAMIC_SHARED(type, name) \
  void* const name = ::gpubench::emulator::dynamic_shared_memory();

template <class Kernel, class... Arguments>
void hipLaunchKernelGGL(Kernel* kernel, dim3 grid, dim3 block, std::size_t shared_bytes,
                        hipStream_t /*stream*/, const Arguments&... arguments) {
  if (!gpubench::emulator::run_grid(grid, block, shared_bytes, [&] { kernel(arguments...); })) {
    gpubench::emulator::last_error = hipErrorInvalidConfiguration;
  }
}
