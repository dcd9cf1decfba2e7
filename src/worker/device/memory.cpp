#include "src/worker/device/memory.hpp"

#include <algorithm>
#include <new>

#include "src/worker/device/gpu/gpu.hpp"
#include "src/worker/device/host/host_facts.hpp"

namespace gpubench {
namespace {

Allocation allocate_on_host(std::size_t bytes) {
  static constexpr std::align_val_t alignment{256};
  Allocation memory(operator new(bytes, alignment, std::nothrow),
                    [](void* data) { operator delete(data, alignment); });
  // Untouched pages would not count as used when the next buffer asks what is free.
  constexpr std::size_t page_bytes = 4096;
  for (std::size_t offset = 0; memory && offset < bytes; offset += page_bytes) {
    static_cast<char*>(memory.get())[offset] = 0;
  }
  return memory;
}

Allocation try_allocate(Place place, std::size_t bytes, [[maybe_unused]] Memory memory) {
  if constexpr (built_for_gpu) {
    if (!place.on_host) {
      return gpu::try_allocate(bytes, memory);
    }
  }
  return allocate_on_host(bytes);
}

}  // namespace

std::int64_t free_bytes([[maybe_unused]] Place place) {
  if constexpr (built_for_gpu) {
    if (!place.on_host) {
      return gpu::free_bytes();
    }
  }
  return host_free_bytes();
}

Allocation allocate(Place place, std::int64_t count, std::size_t element_bytes, Memory memory) {
  if (count < 0) {
    throw std::invalid_argument("a buffer's size is negative; did a product overflow?");
  }
  const Place holder = memory == Memory::pinned ? Place{} : place;
  const double needed = static_cast<double>(count) * static_cast<double>(element_bytes);
  // Linux grants more than it has, and kills the process later; a GPU just refuses.
  const bool must_ask = holder.on_host && needed > 0x1p20;
  const double max_bytes = must_ask ? static_cast<double>(free_bytes(holder)) : 0x1p62;
  Allocation allocation;
  if (needed <= max_bytes) {
    allocation = try_allocate(place, std::max<std::size_t>(count * element_bytes, 1), memory);
  }
  if (!allocation) {
    throw OutOfMemory(needed, static_cast<double>(free_bytes(holder)));
  }
  return allocation;
}

void set_bytes([[maybe_unused]] Place place, void* data, unsigned char value, std::size_t bytes) {
  if constexpr (built_for_gpu) {
    if (!place.on_host) {
      gpu::set_bytes(data, value, bytes, place.stream);
      return;
    }
  }
  std::fill_n(static_cast<unsigned char*>(data), bytes, value);
}

void copy_and_wait([[maybe_unused]] Place place, void* to, const void* from, std::size_t bytes) {
  if constexpr (built_for_gpu) {
    if (!place.on_host) {
      gpu::copy_and_wait(to, from, bytes, place.stream);
      return;
    }
  }
  // An empty buffer may be null, which memcpy does not allow.
  std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
}

}  // namespace gpubench
