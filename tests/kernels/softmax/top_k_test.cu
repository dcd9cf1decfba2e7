#include "kernels/softmax/paths.hpp"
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
  expect_right(edge_case_rows<TypeParam>(1001), {max_k, 2});
}

TYPED_TEST(GpuTopK, SmallBatchInSeveralBlocks) {
  expect_right(normal_rows<TypeParam>({2, 30001}), {max_k, 5}, {3, 1});
}

// Plans that top_k_fused() would choose only for far larger shapes: blocks of one warp and of
// three, segments within a warp's tile and beyond it, and batches of which only the last rows are
// shared.
TYPED_TEST(GpuTopK, SmallRowsUnderEveryKindOfPlan) {
  using T = TypeParam;
  constexpr std::size_t more_scratch = 1 << 16;
  const Checker checker(edge_case_rows<T>(36000 / sizeof(T) + 1), {}, more_scratch);
  const int warp = gpu::limits().warp_size;
  const std::vector<std::pair<SegmentsPlan, int>> plans{{{warp, 4}, max_k},
                                                        {{3 * warp, 32}, max_k},
                                                        {{warp, 512}, 4},
                                                        {{2 * warp, 8, 7, 3}, 33},
                                                        {{warp, 512, 19, 4}, 3}};
  for (const auto& [plan, k] : plans) {
    EXPECT_TRUE(checker.passes_top_k(k,
                                     [plan](const T* x, TopK top, Shape shape, void* scratch) {
                                       top_k_by_segments<T>(x, nullptr, top, shape, plan, scratch,
                                                            nullptr);
                                     }))
        << plan.threads << " threads, segments of " << plan.segment_packs;
  }
}

// All large values lie in a few of the classes from which the first threshold is taken.
TYPED_TEST(GpuTopK, PeriodicRows) {
  for (const std::int64_t length : {4001, 131073}) {
    Rows<TypeParam> rows{length, {}};
    for (const std::int64_t period : {128, 256, 2048, 4096, 8192}) {
      std::vector<float> row = normal_values(length, 1);
      for (std::int64_t i = 0; i < length; ++i) {
        row[i] += i % period < period / 8 ? 100 : 0;
      }
      rows.append(row);
    }
    expect_right(rows, {20, max_k});
  }
}

// The last result is then the row's first -inf. The rows begin late in a cache line.
TYPED_TEST(GpuTopK, OneFiniteValueFewerThanK) {
  using T = TypeParam;
  for (const int k : {1, 2, 5, 16, 33}) {
    Rows<T> rows{12288, {}};
    for (const int first : {300, 1700, 4100}) {
      std::vector<float> row(rows.length, -infinity);
      for (int i = 0; i < k - 1; ++i) {
        row[first + 200 * i] = static_cast<float>(i % 7);
      }
      rows.append(row);
    }
    EXPECT_TRUE(Checker(rows, {.x = 80 / sizeof(T)}).passes_fused(k)) << k;
  }
}

TYPED_TEST(GpuTopK, EveryK) {
  for (const std::int64_t length : {2049, 30001}) {
    const Checker checker(edge_case_rows<TypeParam>(length));
    for (int k = 1; k <= max_k; ++k) {
      EXPECT_TRUE(checker.passes_fused(k));
    }
  }
}

TYPED_TEST(GpuTopK, EdgeCasesInLongRows) {
  expect_right(edge_case_rows<TypeParam>(128257), {1, 5, 33, max_k});
}

TYPED_TEST(GpuTopK, ManyShortRows) {
  expect_right(normal_rows<TypeParam>({20001, 50}), {5});
}

TYPED_TEST(GpuTopK, AFewMoreRowsThanMultiprocessors) {
  expect_right(normal_rows<TypeParam>({gpu::limits().multiprocessors + 3, 70001}), {50});
}

}  // namespace
}  // namespace gpubench::softmax::test
