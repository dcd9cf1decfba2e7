// The GPU's constant-rate clock.
#pragma once

#include <cstdint>

#include <gpubench/gpu/runtime.hpp>

namespace gpubench::gpu {

__device__ inline std::uint64_t wall_ticks() {
#if defined(GPUBENCH_HIP)
  return wall_clock64();
#else
  std::uint64_t nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
#endif
}

__device__ inline void wait_ticks(std::uint64_t ticks) {
  const std::uint64_t start = wall_ticks();
  while (wall_ticks() - start < ticks) {
  }
}

inline std::uint64_t ticks_in(double microseconds) {
#if defined(GPUBENCH_HIP)
  int device = 0;
  int kilohertz = 0;
  check(hipGetDevice(&device), "asking for the current GPU");
  check(hipDeviceGetAttribute(&kilohertz, hipDeviceAttributeWallClockRate, device),
        "asking for the wall clock's rate");
  return static_cast<std::uint64_t>(microseconds * kilohertz / 1000);
#else
  return static_cast<std::uint64_t>(microseconds * 1000);
#endif
}

}  // namespace gpubench::gpu
