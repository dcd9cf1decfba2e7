// Relaxed atomic accesses to a word of 32 or 64 bits, at the scope of the device: how blocks post
// to each other.
#pragma once

#include <gpubench/gpu/runtime.hpp>

namespace gpubench::gpu {

// Sees what another block has written, where a plain read may give an older, cached value.
template <class Word>
__device__ Word read_relaxed(const Word* from) {
#if defined(GPUBENCH_HIP)
  return __hip_atomic_load(from, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
  Word word;
  if constexpr (sizeof(Word) == 4) {  // NOLINT(bugprone-branch-clone): it ignores the asm's text
    asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(word) : "l"(from) : "memory");
  } else {
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(word) : "l"(from) : "memory");
  }
  return word;
#endif
}

// Four words of 32 bits, each of which is atomic by itself.
__device__ inline uint4 read_relaxed(const uint4* from) {
#if defined(GPUBENCH_HIP)
  const auto* words = reinterpret_cast<const unsigned*>(from);
  return {read_relaxed(words), read_relaxed(words + 1), read_relaxed(words + 2),
          read_relaxed(words + 3)};
#else
  uint4 words;
  asm volatile("ld.relaxed.gpu.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "l"(from)
               : "memory");
  return words;
#endif
}

// Its counterpart.
template <class Word>
__device__ void write_relaxed(Word* to, std::type_identity_t<Word> word) {
#if defined(GPUBENCH_HIP)
  __hip_atomic_store(to, word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
  if constexpr (sizeof(Word) == 4) {  // NOLINT(bugprone-branch-clone): it ignores the asm's text
    asm volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(to), "r"(word) : "memory");
  } else {
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(to), "l"(word) : "memory");
  }
#endif
}

}  // namespace gpubench::gpu
