// A buffer as the harness sees it, whatever its element type and whoever owns its memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace gpubench::detail {

enum class BufferRole { input, output, in_place, scratch };

enum class ElementType { f16, bf16, f32, f64, integer, other };

struct BufferView {
  BufferRole role;
  std::int64_t size;  // in elements
  std::size_t element_bytes;
  ElementType type = ElementType::other;
  void* data = nullptr;
  std::string name{};  // the author's, for messages; may be empty

  bool holds_reals() const { return type < ElementType::integer; }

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
