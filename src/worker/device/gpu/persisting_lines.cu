#include "src/worker/device/gpu/persisting_lines.hpp"

namespace gpubench::gpu {

#if defined(GPUBENCH_CUDA)
namespace {

constexpr int line_words = 32;
constexpr int line_threads = 256;
constexpr int block_words = line_threads * line_words;  // a block of either kernel covers these

__global__ void load_as_persisting([[maybe_unused]] std::uint32_t* words) {
#if __CUDA_ARCH__ >= 800
  std::uint64_t policy = 0;
  asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  std::uint32_t* first = words + std::int64_t{blockIdx.x} * block_words + 4 * threadIdx.x;
  std::uint32_t bits = 0;
#pragma unroll
  for (int offset = 0; offset < block_words; offset += 4 * line_threads) {
    uint4 loaded;
    asm volatile("ld.global.cg.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
                 : "=r"(loaded.x), "=r"(loaded.y), "=r"(loaded.z), "=r"(loaded.w)
                 : "l"(first + offset), "l"(policy));
    bits |= loaded.x | loaded.y | loaded.z | loaded.w;
  }
  if (bits == 0) {  // never, with random words, but it keeps the loads from being dropped
    *first = 1;
  }
#endif
}

__global__ void make_ordinary([[maybe_unused]] const std::uint32_t* words) {
#if __CUDA_ARCH__ >= 800
  const std::uint32_t* line =
      words + std::int64_t{blockIdx.x} * block_words + line_words * threadIdx.x;
  asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(line) : "memory");
#endif
}

// Errors are dropped throughout: old cards, and parts of a card, have none of this.
std::size_t set_aside_bytes() {
  std::size_t bytes = 0;
  if (cudaDeviceGetLimit(&bytes, cudaLimitPersistingL2CacheSize) != cudaSuccess) {
    cudaGetLastError();
  }
  return bytes;
}

bool has_window(Stream stream) {
  cudaStreamAttrValue value{};
  if (cudaStreamGetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value) !=
      cudaSuccess) {
    cudaGetLastError();
  }
  return value.accessPolicyWindow.num_bytes > 0;
}

void reset_by_runtime() {
  check(cudaDeviceSynchronize(), "running the benchmark's work");  // the reset is not queued
  if (cudaCtxResetPersistingL2Cache() != cudaSuccess) {
    cudaGetLastError();
  }
}

}  // namespace

PersistingLines::PersistingLines(Stream stream)
    : stream_(stream), first_set_aside_bytes_(set_aside_bytes()) {}

// The runtime's reset adds about 0.2 µs to every later launch of the process, so it is kept for
// bodies that set L2 aside. Otherwise such lines are pushed out by others of their kind, which are
// then made ordinary.
void PersistingLines::release(Buffer<std::uint32_t> spare) const {
  if (has_window(stream_) || set_aside_bytes() != first_set_aside_bytes_) {
    reset_by_runtime();
  } else if (const auto blocks = static_cast<unsigned>(spare.size() / 2 / block_words);
             blocks > 0) {
    load_as_persisting<<<blocks, line_threads, 0, stream_>>>(spare.data());
    make_ordinary<<<blocks, line_threads, 0, stream_>>>(spare.data());
    check_launch("launching the eviction");
  }
}

void PersistingLines::undo_settings() const {
  if (has_window(stream_)) {
    const cudaStreamAttrValue no_window{};
    cudaStreamSetAttribute(stream_, cudaStreamAttributeAccessPolicyWindow, &no_window);
  }
  if (set_aside_bytes() != first_set_aside_bytes_) {
    cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, first_set_aside_bytes_);
  }
  cudaGetLastError();
}
#else
PersistingLines::PersistingLines(Stream stream) : stream_(stream) {}
void PersistingLines::release(Buffer<std::uint32_t> /*spare*/) const {}
void PersistingLines::undo_settings() const {}
#endif

}  // namespace gpubench::gpu
