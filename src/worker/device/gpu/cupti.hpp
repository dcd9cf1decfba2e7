// NVIDIA's libraries for tracing and profiling, which are loaded on first use. CUDA only.
#pragma once

#include <cuda_runtime_api.h>

#include <gpubench/library.hpp>

namespace gpubench::gpu {

// Records change their layout between major versions, so only this build's own will do.
inline Library& cupti_library() {
  // Never freed: CUPTI may call back during exit.
  static auto* const library =
      new Library("CUPTI", {"libcupti.so." + std::to_string(CUDART_VERSION / 1000)});
  return *library;
}

inline Library& driver_library() {
  static Library library("the CUDA driver", {"libcuda.so.1"});
  return library;
}

}  // namespace gpubench::gpu
