#include <gpubench/detail/streaming.hpp>
#include <gpubench/gpu/runtime.hpp>

#include "src/worker/device/gpu/gpu.hpp"

namespace gpubench::gpu {
namespace {

// Coherent, so that a running kernel sees what the host writes.
Status allocate_pinned(void** data, std::size_t bytes) {
#if defined(GPUBENCH_HIP)
  return hipHostMalloc(data, bytes, hipHostMallocMapped | hipHostMallocCoherent);
#else
  return cudaHostAlloc(data, bytes, cudaHostAllocMapped);
#endif
}

Status free_pinned(void* data) {
#if defined(GPUBENCH_HIP)
  return hipHostFree(data);
#else
  return cudaFreeHost(data);
#endif
}

}  // namespace

Allocation try_allocate(std::size_t bytes, Memory memory) {
  const bool pinned = memory == Memory::pinned;
  void* data = nullptr;
  const Status status = pinned ? allocate_pinned(&data, bytes) : GPUBENCH_API(Malloc)(&data, bytes);
  if (status == GPUBENCH_API(ErrorMemoryAllocation)) {
    static_cast<void>(GPUBENCH_API(GetLastError)());  // or the next launch would report it
    return {};
  }
  check(status, "allocating memory");
  // Freeing fails only after a fault, which is reported where it is first seen.
  if (pinned) {
    return {data, [](void* held) { static_cast<void>(free_pinned(held)); }};
  }
  return {data, [](void* held) { static_cast<void>(GPUBENCH_API(Free)(held)); }};
}

std::int64_t free_bytes() {
  std::size_t available = 0;
  std::size_t total = 0;
  check(GPUBENCH_API(MemGetInfo)(&available, &total), "asking for the free memory");
  return static_cast<std::int64_t>(available);
}

void set_bytes(void* data, unsigned char value, std::size_t bytes, Stream stream) {
  check(GPUBENCH_API(MemsetAsync)(data, value, bytes, stream), "filling a buffer");
}

void copy_and_wait(void* to, const void* from, std::size_t bytes, Stream stream) {
  streaming::runtime_copy(to, from, static_cast<std::int64_t>(bytes), stream);
  check(GPUBENCH_API(StreamSynchronize)(stream), "waiting for a copy");
}

}  // namespace gpubench::gpu
