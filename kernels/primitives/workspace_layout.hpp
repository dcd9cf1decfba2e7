// Divides a Workspace into arrays. A call lays out its arrays in one function, which also serves to
// ask how many bytes they take.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include <gpubench/detail/integers.hpp>

#include "kernels/primitives/primitives.hpp"

namespace gpubench::primitives {

class WorkspaceLayout {
 public:
  // Without a workspace it only adds up sizes, and its pointers are null.
  WorkspaceLayout() = default;

  explicit WorkspaceLayout(Workspace workspace) : workspace_(workspace), is_measuring_(false) {
    if (reinterpret_cast<std::uintptr_t>(workspace.data) % alignment != 0) {
      throw std::invalid_argument("a workspace must be aligned to 256 bytes");
    }
  }

  template <class T>
  T* take(std::int64_t count) {
    const std::size_t start = bytes_;
    bytes_ += divide_up(count * sizeof(T), alignment) * alignment;
    if (is_measuring_) {
      return nullptr;
    }
    if (bytes_ > workspace_.bytes) {
      throw std::invalid_argument("a workspace of " + std::to_string(workspace_.bytes) +
                                  " bytes is too small for this call");
    }
    return reinterpret_cast<T*>(static_cast<char*>(workspace_.data) + start);
  }

  // Of the arrays taken so far.
  std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::size_t alignment = 256;

  Workspace workspace_{};
  bool is_measuring_ = true;
  std::size_t bytes_ = 0;
};

}  // namespace gpubench::primitives
