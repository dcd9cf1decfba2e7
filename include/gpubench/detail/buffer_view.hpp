// A buffer as the harness sees it, whatever its element type and whoever owns its memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace gpubench::detail {

enum class BufferRole { input, output, in_place, scratch };

struct BufferView {
  BufferRole role;
  std::int64_t size;  // in elements
  std::size_t element_bytes;
  void* data = nullptr;

  std::int64_t bytes() const { return size * static_cast<std::int64_t>(element_bytes); }

  bool holds(const void* address) const {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(data);
    return offset < static_cast<std::uintptr_t>(bytes());
  }
};

// Writes a buffer's contents, given its address.
using Filler = std::function<void(void* data)>;

}  // namespace gpubench::detail
