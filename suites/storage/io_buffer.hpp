// Memory for direct I/O.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>

#include <gpubench/error.hpp>

#include "suites/storage/config.hpp"

namespace gpubench::storage {

// A transfer within one huge page reaches the device as a single request, and pins a single page.
inline constexpr std::int64_t huge_page_bytes = 2 << 20;

struct Free {
  void operator()(char* memory) const { std::free(memory); }
};

using IoBuffer = std::unique_ptr<char, Free>;

// Touched, so that no transfer waits for a page. One of a huge page or more is aligned to that too.
inline IoBuffer make_io_buffer(std::int64_t bytes, std::int64_t alignment = block_bytes) {
  alignment = bytes < huge_page_bytes ? alignment : std::max(alignment, huge_page_bytes);
  void* memory = nullptr;
  if (posix_memalign(&memory, std::bit_ceil<std::size_t>(alignment), bytes) != 0) {
    throw MachineError(
        "there is no memory for the buffers; use fewer threads, or shorter transfers");
  }
  if (bytes >= huge_page_bytes) {
    madvise(memory, bytes, MADV_HUGEPAGE);
  }
  return IoBuffer(static_cast<char*>(std::memset(memory, 0, bytes)));
}

}  // namespace gpubench::storage
