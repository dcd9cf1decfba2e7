// Launching a kernel, and its dynamic shared memory, without syntax that only a GPU compiler reads.
#pragma once

#include <type_traits>

#include <gpubench/gpu/runtime.hpp>

namespace gpubench::gpu {

// The second argument of __launch_bounds__: how many blocks should fit on a multiprocessor. On AMD
// GPUs that argument means something else, so there it is 1.
constexpr int resident_blocks(int wanted) {
  return built_backend == Backend::cuda ? wanted : 1;
}

// The Launch::shared_bytes of the calling block, aligned to 128 bytes.
template <class T>
__device__ T* dynamic_shared_memory() {
#if defined(GPUBENCH_HIP)
  HIP_DYNAMIC_SHARED(__align__(128) uint4, dynamic_shared_vectors)
#else
  extern __shared__ __align__(128) uint4 dynamic_shared_vectors[];
#endif
  return reinterpret_cast<T*>(dynamic_shared_vectors);
}

// Returns once the previous kernel has ended and its writes can be seen.
__device__ inline void wait_for_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// The next kernel may begin once every block has called this or has ended.
__device__ inline void let_next_kernel_begin() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// What stands between <<< and >>>.
struct Launch {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  Stream stream = nullptr;
#if defined(GPUBENCH_CUDA)
  bool is_cooperative = false;
#endif
};

// As kernel<<<...>>>(arguments...): a failure shows in the next check_launch().
template <class... Parameters>
void launch(void (*kernel)(Parameters...), const Launch& config,
            std::type_identity_t<Parameters>... arguments) {
#if defined(GPUBENCH_HIP)
  hipLaunchKernelGGL(kernel, config.grid, config.block, config.shared_bytes, config.stream,
                     arguments...);
#else
  kernel<<<config.grid, config.block, config.shared_bytes, config.stream>>>(arguments...);
#endif
}

// A launch that may begin while the one before it still runs, which hides a few µs. The kernel must
// call wait_for_previous_kernel() before it touches what that one uses. Before compute capability
// 9.0, and on AMD GPUs, it is an ordinary launch. Throws DeviceError.
template <class... Parameters, class... Arguments>
void launch_early(void (*kernel)(Parameters...), const Launch& launch, Arguments... arguments) {
#if defined(GPUBENCH_CUDA)
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel), "loading a kernel");
  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeCooperative;
  attributes[0].val.cooperative = launch.is_cooperative ? 1 : 0;
  // Code for an older architecture has no wait in it, whatever GPU runs it.
  attributes[1].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[1].val.programmaticStreamSerializationAllowed = compiled.ptxVersion >= 90 ? 1 : 0;
  const cudaLaunchConfig_t config{launch.grid,   launch.block, launch.shared_bytes,
                                  launch.stream, attributes,   2};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
#else
  gpu::launch(kernel, launch, arguments...);
  check_launch("launching a kernel");
#endif
}

}  // namespace gpubench::gpu
