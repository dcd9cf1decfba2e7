// The public functions. Tests with Small in their name are quick under compute-sanitizer.
#include <stdexcept>

#include "tests/kernels/softmax/on_gpu.hpp"

namespace gpubench::softmax::test {
namespace {

template <class T>
class GpuSoftmax : public GpuTest {};
TYPED_TEST_SUITE(GpuSoftmax, ElementTypes, );

template <class T>
void expect_fast_ones_right(const Checker<T>& checker) {
  EXPECT_TRUE(checker.passes(tuned<T>));
  EXPECT_TRUE(checker.passes(portable<T>));
}

template <class T>
void expect_stable_ones_right(const Checker<T>& checker) {
  EXPECT_TRUE(checker.passes(without_scratch(safe<T>)));
  EXPECT_TRUE(checker.passes(without_scratch(online<T>)));
  expect_fast_ones_right(checker);
}

template <class T>
void expect_all_right(Shape shape, Offsets offsets = {}) {
  const Checker checker(normal_rows<T>(shape), offsets);
  EXPECT_TRUE(checker.passes(without_scratch(naive<T>)));
  expect_stable_ones_right(checker);
}

TYPED_TEST(GpuSoftmax, SmallShapes) {
  for (const std::int64_t length : {1, 2, 3, 7, 8, 9, 15, 31, 100, 129, 1023, 4099}) {
    expect_all_right<TypeParam>({9, length});
  }
}

TYPED_TEST(GpuSoftmax, SmallEdgeCases) {
  for (const std::int64_t length : {1, 5, 1001}) {
    expect_stable_ones_right(Checker(edge_case_rows<TypeParam>(length)));
  }
}

TYPED_TEST(GpuSoftmax, SmallMisalignedBuffers) {
  for (const Offsets offsets : {Offsets{1, 1}, Offsets{0, 3}, Offsets{5, 0}, Offsets{7, 2}}) {
    expect_all_right<TypeParam>({3, 64}, offsets);
    expect_all_right<TypeParam>({2, 4200}, offsets);
  }
}

TYPED_TEST(GpuSoftmax, EveryShortLengthAtEveryOffset) {
  for (int length = 1; length <= 36; ++length) {
    for (const int offset : {0, 1, 2, 4}) {
      expect_fast_ones_right(Checker(normal_rows<TypeParam>({9, length}), {offset, offset}));
    }
  }
}

TYPED_TEST(GpuSoftmax, EdgeCasesInLongRows) {
  for (const std::int64_t length : {16384, 50257}) {
    expect_stable_ones_right(Checker(edge_case_rows<TypeParam>(length)));
  }
}

// The choice of kernel and of block size changes where a row's packs pass a power of two. An odd
// row can span up to seven packs more than it has.
TYPED_TEST(GpuSoftmax, LengthsAroundPowersOfTwo) {
  constexpr std::int64_t pack = 16 / sizeof(TypeParam);
  for (std::int64_t length = 64; length <= 1 << 18; length *= 2) {
    for (const std::int64_t near : {length - 6 * pack - 1, length, length + 1}) {
      expect_fast_ones_right(Checker(normal_rows<TypeParam>({2, near})));
    }
  }
}

TYPED_TEST(GpuSoftmax, LongRowsInMisalignedBuffers) {
  expect_all_right<TypeParam>({3, 128256}, {3, 3});
  expect_all_right<TypeParam>({3, 151937}, {1, 6});
}

TYPED_TEST(GpuSoftmax, MoreRowsThanTheGpuHoldsAtOnce) {
  expect_all_right<TypeParam>({300001, 5});
}

using GpuSoftmaxLimits = GpuTest;

// Rows that rise slowly or are constant make rounding errors add up instead of cancel.
TEST_F(GpuSoftmaxLimits, LongestRowKeepsItsAccuracy) {
  auto rows = normal_rows<float>({1, max_row_length});
  expect_stable_ones_right(Checker(rows));
  for (std::int64_t i = 0; i < max_row_length; ++i) {
    rows.values[i] = static_cast<float>(i) * 1e-7F;
  }
  const Checker rising(rows);
  EXPECT_TRUE(rising.passes(without_scratch(naive<float>)));
  EXPECT_TRUE(rising.passes(without_scratch(online<float>)));
  EXPECT_TRUE(rising.passes(tuned<float>));
  EXPECT_TRUE(rising.passes_fused(max_k));
}

TEST_F(GpuSoftmaxLimits, SmallestShapeHasNoElements) {
  const Guarded<float> buffer(0);
  for (const Shape shape : {Shape{0, 128256}, Shape{4, 0}}) {
    naive(buffer.data(), buffer.data(), shape, nullptr);
    safe(buffer.data(), buffer.data(), shape, nullptr);
    online(buffer.data(), buffer.data(), shape, nullptr);
    tuned(buffer.data(), buffer.data(), shape, nullptr, nullptr);
    portable(buffer.data(), buffer.data(), shape, nullptr, nullptr);
  }
  top_k_fused(buffer.data(), {buffer.data(), nullptr, 5}, {0, 100}, nullptr, nullptr);
  buffer.expect_guards_intact();
}

TEST(GpuSoftmaxArguments, AreCheckedBeforeAnyLaunch) {
  EXPECT_THROW(online<float>(nullptr, nullptr, {-1, 8}, nullptr), std::invalid_argument);
  EXPECT_THROW(tuned<float>(nullptr, nullptr, {1, max_row_length + 1}, nullptr, nullptr),
               std::invalid_argument);
  for (const int k : {0, 9, max_k + 1}) {
    EXPECT_THROW(top_k_fused<float>(nullptr, {nullptr, nullptr, k}, {1, 8}, nullptr, nullptr),
                 std::invalid_argument);
  }
}

}  // namespace
}  // namespace gpubench::softmax::test
