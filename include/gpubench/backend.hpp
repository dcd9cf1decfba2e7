// Which backend this build has. Includes no vendor header, so host code can use it freely.
#pragma once

#if defined(GPUBENCH_PORTABLE_LAYER)
#error "This layer is compiled once for all backends, so it may not depend on one"
#endif

// The build defines GPUBENCH_CUDA or GPUBENCH_HIP, or neither for a build without a GPU.
#if defined(GPUBENCH_CUDA)
struct CUstream_st;  // NOLINT(readability-identifier-naming)
#elif defined(GPUBENCH_HIP)
struct ihipStream_t;  // NOLINT(readability-identifier-naming)
#endif

// GPUBENCH_HOST_DEVICE marks a function or lambda that runs wherever the data lives.
#if defined(__CUDACC__) || defined(__HIP__)
#define GPUBENCH_COMPILES_KERNELS 1
#define GPUBENCH_HOST_DEVICE __host__ __device__
#else
#define GPUBENCH_HOST_DEVICE
#endif

namespace gpubench {

// What runs a case: the CPU, an NVIDIA GPU or an AMD one.
enum class Backend { host, cuda, hip };

// Stream is the vendor's own stream type, and built_backend the kind of GPU that this build is for.
#if defined(GPUBENCH_CUDA)
using Stream = CUstream_st*;  // cudaStream_t
inline constexpr Backend built_backend = Backend::cuda;
#elif defined(GPUBENCH_HIP)
using Stream = ihipStream_t*;  // hipStream_t
inline constexpr Backend built_backend = Backend::hip;
#else
using Stream = void*;
inline constexpr Backend built_backend = Backend::host;
#endif

// Guard calls to kernels with `if constexpr (built_for_gpu)`: a host-only build does not link them.
inline constexpr bool built_for_gpu = built_backend != Backend::host;

}  // namespace gpubench
