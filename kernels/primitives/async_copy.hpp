// Copies that bypass the registers (cp.async), on the GPUs that have them. cuda::ptx has no
// wrappers for these instructions.
#pragma once

#include <cstdint>

#include "kernels/primitives/pack_ops.hpp"

namespace gpubench::primitives {

// A pack, or an item of 4 or 8 bytes. It has arrived when this thread returns from
// wait_for_copies().
template <class Unit>
__device__ void copy_to_shared(Unit* to, const Unit* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto shared = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
  const auto global = __cvta_generic_to_global(from);
  if constexpr (sizeof(Unit) == pack_bytes) {  // only this size can bypass L1
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(global) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared), "l"(global),
                 "n"(sizeof(Unit))
                 : "memory");
  }
#else
  *to = *from;
#endif
}

__device__ inline void wait_for_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// Prefetches the whole packs among these items into L2, without waiting for them.
template <class T>
__device__ void prefetch_items([[maybe_unused]] const T* items, [[maybe_unused]] int count) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  const int head = items_to_boundary(items, pack_bytes);
  if (const int packs = (count - head) / Pack<T>::size; packs > 0) {
    asm volatile(
        "cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(__cvta_generic_to_global(items + head)),
        "r"(packs * pack_bytes));
  }
#endif
}

}  // namespace gpubench::primitives
