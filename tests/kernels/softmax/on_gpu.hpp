// Runs softmax functions on the GPU, watching the bytes around everything that they write.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

#include <gpubench/gpu/runtime.hpp>

#include "tests/kernels/softmax/reference.hpp"

namespace gpubench::softmax::test {

using ElementTypes = testing::Types<float, f16, bf16>;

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

template <class T>
using Softmax = std::function<void(const T*, T*, Shape, void*, Stream)>;

template <class T>
Softmax<T> without_scratch(void (*softmax)(const T*, T*, Shape, Stream)) {
  return [=](const T* x, T* y, Shape shape, void*, Stream stream) { softmax(x, y, shape, stream); };
}

// In elements.
struct Offsets {
  int x = 0;
  int y = 0;
};

// One input on the GPU. Every function tried on it shares its scratch memory.
template <class T>
class Trial {
 public:
  explicit Trial(const Rows<T>& rows, Offsets offsets = {}, std::size_t extra_scratch_bytes = 0)
      : shape_(rows.shape()),
        reference_(rows),
        x_(rows.values.size(), offsets.x),
        y_(rows.values.size(), offsets.y),
        scratch_(scratch_bytes(shape_) + extra_scratch_bytes) {
    x_.upload(rows.values);
    scratch_.fill_bytes(0);
  }

  testing::AssertionResult passes(const Softmax<T>& softmax) const {
    y_.fill_bytes();
    softmax(x_.data(), y_.data(), shape_, scratch_.data(), nullptr);
    expect_clean_scratch();
    return reference_.matches(y_.contents());
  }

  testing::AssertionResult passes_fused(int k) const {
    return reference_.template matches_top<float>(select(
        k, [&](TopK top) { top_k_fused(x_.data(), top, shape_, scratch_.data(), nullptr); }));
  }

  testing::AssertionResult passes_unfused(int k) const {
    y_.fill_bytes();
    const TopKResult result = select(k, [&](TopK top) {
      top_k_unfused(x_.data(), y_.data(), top, shape_, scratch_.data(), nullptr);
    });
    EXPECT_TRUE(reference_.matches(y_.contents()));
    return reference_.template matches_top<T>(result);
  }

 private:
  TopKResult select(int k, const std::function<void(TopK)>& top_k) const {
    const Guarded<float> probabilities(shape_.rows * k);
    const Guarded<std::int32_t> positions(shape_.rows * k);
    top_k({probabilities.data(), positions.data(), k});
    expect_clean_scratch();
    return {k, probabilities.contents(), positions.contents()};
  }

  void expect_clean_scratch() const {
    const std::vector<unsigned char> bytes = scratch_.contents();
    EXPECT_EQ(std::ranges::count(bytes, 0), bytes.size()) << "scratch memory was left dirty";
  }

  Shape shape_;
  Reference<T> reference_;
  Guarded<T> x_;
  Guarded<T> y_;
  Guarded<unsigned char> scratch_;
};

}  // namespace gpubench::softmax::test
