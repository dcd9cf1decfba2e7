// What the tests of GPU kernels share: skipping without a GPU, and memory that shows stray writes.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include <gpubench/gpu/runtime.hpp>

namespace gpubench {

class GpuTest : public testing::Test {
 protected:
  void SetUp() override {
    int devices = 0;
    if (GPUBENCH_API(GetDeviceCount)(&devices) != GPUBENCH_API(Success) || devices == 0) {
      GTEST_SKIP() << "no GPU";
    }
  }
};

template <class T>
std::vector<T> download(const T* from, std::size_t count) {
  std::vector<T> values(count);
  gpu::check(GPUBENCH_API(Memcpy)(values.data(), from, count * sizeof(T),
                                  GPUBENCH_API(MemcpyDeviceToHost)),
             "downloading");
  return values;
}

// Device memory that starts `offset` elements past an aligned address, between guard bytes. As an
// element of any type, the poison is a large number: wrong as a result, and ruinous as an input.
template <class T>
class Guarded {
 public:
  explicit Guarded(std::size_t count, int offset = 0)
      : count_(count), front_(guard_bytes + offset * sizeof(T)) {
    const std::size_t bytes = front_ + count * sizeof(T) + guard_bytes;
    gpu::check(GPUBENCH_API(Malloc)(&memory_, bytes), "allocating");
    gpu::check(GPUBENCH_API(Memset)(memory_, poison, bytes), "poisoning");
  }
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded() { static_cast<void>(GPUBENCH_API(Free)(memory_)); }

  T* data() const { return reinterpret_cast<T*>(memory_ + front_); }

  void fill_bytes(int byte = poison) const {
    gpu::check(GPUBENCH_API(Memset)(data(), byte, count_ * sizeof(T)), "filling");
  }

  void upload(const std::vector<T>& values) const {
    gpu::check(GPUBENCH_API(Memcpy)(data(), values.data(), values.size() * sizeof(T),
                                    GPUBENCH_API(MemcpyHostToDevice)),
               "uploading");
  }

  void expect_guards_intact() const {
    EXPECT_EQ(std::ranges::count(download(memory_, front_), poison), front_);
    const unsigned char* const back = memory_ + front_ + count_ * sizeof(T);
    EXPECT_EQ(std::ranges::count(download(back, guard_bytes), poison), guard_bytes);
  }

  std::vector<T> contents() const {
    expect_guards_intact();
    return download(data(), count_);
  }

 private:
  static constexpr std::size_t guard_bytes = 256;
  static constexpr unsigned char poison = 0x7b;

  std::size_t count_;
  std::size_t front_;
  unsigned char* memory_ = nullptr;
};

// A test with many arrays on the GPU. They last until its end, when their guards are checked.
class ArraysTest : public GpuTest {
 protected:
  void TearDown() override {
    for (const Guarded<char>& array : arrays_) {
      array.expect_guards_intact();
    }
  }

  template <class T>
  T* upload(const std::vector<T>& values) {
    const auto* const bytes = reinterpret_cast<const char*>(values.data());
    const std::size_t count = values.size() * sizeof(T);
    arrays_.emplace_back(count).upload({bytes, bytes + count});
    return reinterpret_cast<T*>(arrays_.back().data());
  }

  // `count` elements, each value(i).
  template <class T>
  T* make(std::size_t count, const auto& value) {
    std::vector<T> values(count);
    for (std::size_t i = 0; i < count; ++i) {
      values[i] = static_cast<T>(value(static_cast<std::int64_t>(i)));
    }
    return upload(values);
  }

  template <class T>
  T* zeros(std::size_t count) {
    return upload(std::vector<T>(count));
  }

 private:
  std::deque<Guarded<char>> arrays_;
};

}  // namespace gpubench
