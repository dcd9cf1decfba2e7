#include "tests/kernels/softmax/on_gpu.hpp"

namespace gpubench::softmax::test {
namespace {

template <class T>
class GpuTopK : public GpuTest {};
TYPED_TEST_SUITE(GpuTopK, ElementTypes, );

template <class T>
void expect_right(const Rows<T>& rows, const std::vector<int>& ks, Offsets offsets = {}) {
  const Checker checker(rows, offsets);
  for (const int k : ks) {
    EXPECT_TRUE(checker.passes_fused(k));
  }
  EXPECT_TRUE(checker.passes_unfused(ks.back()));
}

TYPED_TEST(GpuTopK, SmallRowsAreSortedWhole) {
  for (const int length : {1, 2, 7, 33, 64}) {
    expect_right(normal_rows<TypeParam>({9, length}), {1, length});
  }
}

TYPED_TEST(GpuTopK, SmallEdgeCases) {
  expect_right(edge_case_rows<TypeParam>(67), {max_k, 5});
  expect_right(edge_case_rows<TypeParam>(1001), {2});
}

TYPED_TEST(GpuTopK, SmallBatchInSlices) {
  expect_right(normal_rows<TypeParam>({2, 20001}), {max_k, 5}, {3, 1});
}

TYPED_TEST(GpuTopK, EveryK) {
  const Checker checker(edge_case_rows<TypeParam>(9001));
  for (int k = 1; k <= max_k; ++k) {
    EXPECT_TRUE(checker.passes_fused(k));
  }
}

TYPED_TEST(GpuTopK, EdgeCasesInLongRows) {
  expect_right(edge_case_rows<TypeParam>(128257), {1, 5, 33, max_k});
}

TYPED_TEST(GpuTopK, ManyShortRows) {
  expect_right(normal_rows<TypeParam>({20001, 50}), {5});
}

}  // namespace
}  // namespace gpubench::softmax::test
