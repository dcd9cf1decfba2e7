// Runs softmax functions on the GPU, watching the bytes around everything that they write.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

#include <gpubench/gpu/runtime.hpp>

#include "tests/kernels/guarded.hpp"
#include "tests/kernels/softmax/reference.hpp"

namespace gpubench::softmax::test {

using ElementTypes = testing::Types<float, f16, bf16>;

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

// One input on the GPU. All functions that are checked on it share one scratch buffer.
template <class T>
class Checker {
 public:
  explicit Checker(const Rows<T>& rows, Offsets offsets = {}, std::size_t extra_scratch_bytes = 0)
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

  testing::AssertionResult passes_top_k(
      int k, const std::function<void(const T*, TopK, Shape, void*)>& top_k) const {
    return reference_.template matches_top<float>(
        select(k, [&](TopK top) { top_k(x_.data(), top, shape_, scratch_.data()); }));
  }

  testing::AssertionResult passes_fused(int k) const {
    return passes_top_k(k, [](const T* x, TopK top, Shape shape, void* scratch) {
      top_k_fused(x, top, shape, scratch, nullptr);
    });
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
