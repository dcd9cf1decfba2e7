// Whether L2 should keep the rows that a forward pass reads. Where ids repeat it must. Where they
// do not, kept rows would only push the output out to DRAM.
#pragma once

#include <cstdint>

#include <gpubench/gpu/runtime.hpp>

namespace gpubench::tbe {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
class ReadPolicy {
 public:
  // It must be the same throughout a warp.
  __device__ explicit ReadPolicy(bool is_read_once) {
    if (is_read_once) {
      asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy_));
    } else {
      asm("createpolicy.fractional.L2::evict_normal.b64 %0, 1.0;" : "=l"(policy_));
    }
  }

  __device__ uint4 load(const void* from) const {
    uint4 words;
    asm("ld.global.nc.L2::cache_hint.v4.b32 {%0, %1, %2, %3}, [%4], %5;"
        : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
        : "l"(__cvta_generic_to_global(from)), "l"(policy_));
    return words;
  }

  __device__ std::uint32_t load_word(const void* from) const {
    std::uint32_t word;
    asm("ld.global.nc.L2::cache_hint.b32 %0, [%1], %2;"
        : "=r"(word)
        : "l"(__cvta_generic_to_global(from)), "l"(policy_));
    return word;
  }

 private:
  std::uint64_t policy_;
};

#else
class ReadPolicy {
 public:
  __device__ explicit ReadPolicy(bool /*is_read_once*/) {}
  __device__ uint4 load(const void* from) const { return *static_cast<const uint4*>(from); }
  __device__ std::uint32_t load_word(const void* from) const {
    return *static_cast<const std::uint32_t*>(from);
  }
};
#endif

// Whether two groups of the block hold the same id. Every thread calls this, with one id or with
// -1.
__device__ inline bool groups_share_an_id(int id) {
  constexpr unsigned cell_bits = 8;
  __shared__ unsigned table[1U << cell_bits];
  // The low bits of the hash stand for the id, and leave room for the group.
  const unsigned hash = static_cast<unsigned>(id) * 0x9e3779b1U;
  const unsigned entry = hash << cell_bits | threadIdx.y;
  unsigned& cell = table[hash >> (32 - cell_bits)];
  if (id >= 0) {
    atomicExch(&cell, entry);
  }
  __syncthreads();
  const unsigned difference = id >= 0 ? cell ^ entry : 0;
  return __syncthreads_or(difference != 0 && difference < 1U << cell_bits) != 0;
}

}  // namespace gpubench::tbe
