// Memory where a case runs: on the GPU, or on the host when there is none.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include <gpubench/backend.hpp>

namespace gpubench {

struct Place {
  bool on_host = true;
  Stream stream{};  // work on the GPU is queued here
};

// Pinned memory lies on the host, and the GPU can reach it too.
enum class Memory { local, pinned };

// A case that throws this is skipped.
class OutOfMemory : public std::runtime_error {
 public:
  OutOfMemory(double needed, double available)
      : std::runtime_error("out of memory"), needed_bytes(needed), free_bytes(available) {}
  double needed_bytes;
  double free_bytes;
  std::string remedy;  // a body may add one, and rethrow
};

using Allocation = std::unique_ptr<void, std::function<void(void*)>>;

// Aligned to 256 bytes, and not initialised. Throws OutOfMemory.
Allocation allocate(Place place, std::int64_t count, std::size_t element_bytes,
                    Memory memory = Memory::local);

void set_bytes(Place place, void* data, unsigned char value, std::size_t bytes);

// Either side may be on the host. Returns when the copy, and all work before it, is done.
void copy_and_wait(Place place, void* to, const void* from, std::size_t bytes);

// A view that owns nothing, so device lambdas may capture it by value.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  GPUBENCH_HOST_DEVICE Buffer(T* data, std::int64_t size) : data_(data), size_(size) {}

  GPUBENCH_HOST_DEVICE T* data() const { return data_; }
  GPUBENCH_HOST_DEVICE std::int64_t size() const { return size_; }
  GPUBENCH_HOST_DEVICE std::int64_t bytes() const { return size_ * std::int64_t{sizeof(T)}; }
  GPUBENCH_HOST_DEVICE T& operator[](std::int64_t index) const { return data_[index]; }

 private:
  T* data_ = nullptr;
  std::int64_t size_ = 0;
};

// Memory for the length of a scope, such as a reference's working space.
template <class T>
class Temporary {
 public:
  Temporary(Place place, std::int64_t size)
      : memory_(allocate(place, size, sizeof(T))), size_(size) {}
  Buffer<T> buffer() const { return {static_cast<T*>(memory_.get()), size_}; }

 private:
  Allocation memory_;
  std::int64_t size_;
};

}  // namespace gpubench
