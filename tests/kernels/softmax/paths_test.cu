// Each kernel by itself, with plans that tuned() would choose only for far larger shapes.
#include "kernels/softmax/paths.hpp"
#include "tests/kernels/softmax/on_gpu.hpp"

namespace gpubench::softmax::test {
namespace {

template <class T>
class GpuSoftmaxPath : public GpuTest {};
TYPED_TEST_SUITE(GpuSoftmaxPath, ElementTypes, );

// These plans cut rows more finely than scratch_bytes() provides for.
constexpr std::size_t extra_scratch_bytes = 1 << 15;

template <class T>
void expect_right(const std::vector<Softmax<T>>& plans) {
  constexpr std::int64_t length = 9000 / sizeof(T) + 1;  // odd, and long enough to align to lines
  const Checker<T> edge_cases(edge_case_rows<T>(length), {}, extra_scratch_bytes);
  const Checker<T> misaligned(normal_rows<T>({2, length - 1}), {3, 6}, extra_scratch_bytes);
  const Checker<T> short_rows(normal_rows<T>({2, 19}), {}, extra_scratch_bytes);
  for (std::size_t plan = 0; plan < plans.size(); ++plan) {
    EXPECT_TRUE(edge_cases.passes(plans[plan])) << "plan " << plan;
    EXPECT_TRUE(misaligned.passes(plans[plan])) << "plan " << plan;
    EXPECT_TRUE(short_rows.passes(plans[plan])) << "plan " << plan;
  }
}

template <class T>
Softmax<T> one_group(int packs_per_thread) {
  return [=](const T* x, T* y, Shape shape, void*, Stream stream) {
    in_one_group(x, y, shape, packs_per_thread, stream);
  };
}

template <class T>
Softmax<T> blocks(BlocksPlan plan) {
  return [=](const T* x, T* y, Shape shape, void* scratch, Stream stream) {
    in_blocks(x, y, shape, plan, scratch, stream);
  };
}

template <class T>
Softmax<T> two_launches(int slices) {
  return [=](const T* x, T* y, Shape shape, void* scratch, Stream stream) {
    in_two_launches(x, y, shape, slices, scratch, stream);
  };
}

TYPED_TEST(GpuSoftmaxPath, SmallRowsInOneGroup) {
  using T = TypeParam;
  expect_right<T>({one_group<T>(1), one_group<T>(2), one_group<T>(3), one_group<T>(4),
                   one_group<T>(5), one_group<T>(8)});
}

// Lengths on both sides of each change of kernel, and more rows than a block takes.
TYPED_TEST(GpuSoftmaxPath, SmallRowsInSharedMemory) {
  using T = TypeParam;
  for (const std::int64_t length : {1, 9, 11, 14, 15, 18, 19, 53, 136, 145, 256}) {
    EXPECT_TRUE(Checker(edge_case_rows<T>(length)).passes(without_scratch(in_shared_memory<T>)));
    for (const Offsets offsets : {Offsets{1, 1}, Offsets{3, 6}}) {
      const Checker checker(normal_rows<T>({131, length}), offsets);
      EXPECT_TRUE(checker.passes(without_scratch(in_shared_memory<T>)));
    }
  }
}

TYPED_TEST(GpuSoftmaxPath, SmallRowsInBlocks) {
  using T = TypeParam;
  expect_right<T>(
      {blocks<T>({1, 256}), blocks<T>({2, 128}), blocks<T>({4, 64}), blocks<T>({8, 64})});
}

// What happens when the blocks of a row do not run together: all give up, or only some.
TYPED_TEST(GpuSoftmaxPath, SmallRowsInBlocksThatStopWaiting) {
  using T = TypeParam;
  expect_right<T>({blocks<T>({2, 64, 0}), blocks<T>({2, 64, 1})});
}

TYPED_TEST(GpuSoftmaxPath, SmallRowsInTwoLaunches) {
  expect_right<TypeParam>({two_launches<TypeParam>(3)});
}

TYPED_TEST(GpuSoftmaxPath, RowsInManySlices) {
  using T = TypeParam;
  const Checker<T> checker(edge_case_rows<T>(400000 / sizeof(T) + 1), {}, 4 * extra_scratch_bytes);
  EXPECT_TRUE(checker.passes(blocks<T>({2, 64})));
  EXPECT_TRUE(checker.passes(two_launches<T>(256)));
}

#if defined(GPUBENCH_CUDA)
template <class T>
Softmax<T> cluster(ClusterPlan plan) {
  return [=](const T* x, T* y, Shape shape, void*, Stream stream) {
    in_cluster(x, y, shape, plan, stream);
  };
}

TYPED_TEST(GpuSoftmaxPath, SmallRowsInACluster) {
  using T = TypeParam;
  if (max_cluster_blocks() == 0) {
    GTEST_SKIP() << "this GPU or this build has no clusters";
  }
  expect_right<T>(
      {cluster<T>({2, 64}), cluster<T>({3, 32}), cluster<T>({max_cluster_blocks(), 64})});
}
#endif

}  // namespace
}  // namespace gpubench::softmax::test
