// Memory where a case runs: on the GPU, or on the host when there is none.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include <gpubench/backend.hpp>

namespace gpubench {

// Where a case's data lives and its work runs.
struct Place {
  bool on_host = true;
  Stream stream{};  // work on the GPU is queued here
};

// Local memory is the GPU's own, or the host's if the case runs there. Pinned memory lies on the
// host, and the GPU can reach it too.
enum class Memory { local, pinned };

// An allocation failed. A case that throws this is skipped, with both figures in its reason.
class OutOfMemory : public std::runtime_error {
 public:
  OutOfMemory(double needed, double available)
      : std::runtime_error("out of memory"), needed_bytes(needed), free_bytes(available) {}
  double needed_bytes;
  double free_bytes;
  std::string remedy;  // a body may add one, and rethrow
};

// Owns memory, and frees it with `release`. It stands in for std::unique_ptr, whose header would
// add a second to every suite's compilation.
class Allocation {
 public:
  Allocation() = default;
  Allocation(void* data, void (*release)(void*)) : data_(data), release_(release) {}
  Allocation(Allocation&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), release_(other.release_) {}
  Allocation& operator=(Allocation other) noexcept {
    std::swap(data_, other.data_);
    std::swap(release_, other.release_);
    return *this;
  }
  ~Allocation() {
    if (data_ != nullptr) {
      release_(data_);
    }
  }

  void* get() const { return data_; }
  explicit operator bool() const { return data_ != nullptr; }

 private:
  void* data_ = nullptr;
  void (*release_)(void*) = nullptr;
};

// Memory for `count` elements, aligned to 256 bytes and not initialised. It has no guard bands, so
// prefer Case's buffers. Throws OutOfMemory.
Allocation allocate(Place place, std::int64_t count, std::size_t element_bytes,
                    Memory memory = Memory::local);

// As memset. On a GPU it is queued on the place's stream.
void set_bytes(Place place, void* data, unsigned char value, std::size_t bytes);

// As memcpy, and either side may be on the host. Returns when the copy, and all work before it, is
// done.
void copy_and_wait(Place place, void* to, const void* from, std::size_t bytes);

// A pointer and a number of elements. It owns nothing, so device lambdas may capture it by value.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  GPUBENCH_HOST_DEVICE Buffer(T* data, std::int64_t size) : data_(data), size_(size) {}
  template <class Writable>
    requires std::is_same_v<const Writable, T>
  GPUBENCH_HOST_DEVICE Buffer(Buffer<Writable> other) : data_(other.data()), size_(other.size()) {}

  GPUBENCH_HOST_DEVICE T* data() const { return data_; }
  GPUBENCH_HOST_DEVICE std::int64_t size() const { return size_; }
  GPUBENCH_HOST_DEVICE std::int64_t bytes() const { return size_ * std::int64_t{sizeof(T)}; }
  GPUBENCH_HOST_DEVICE T& operator[](std::int64_t index) const { return data_[index]; }

 private:
  T* data_ = nullptr;
  std::int64_t size_ = 0;
};

// Uninitialised elements for the length of a scope, such as a reference's working space. Throws
// OutOfMemory.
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
