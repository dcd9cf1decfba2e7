// The tests whose names begin with Small are quick enough for compute-sanitizer.
#include <limits>
#include <string>

#include "kernels/primitives/plans.hpp"
#include "kernels/primitives/scratch.hpp"
#include "tests/kernels/primitives/checker.hpp"

namespace gpubench::primitives::test {
namespace {

template <class T>
void check_all(const std::vector<T>& items, const ZeroedScratch& scratch, Offsets offsets = {}) {
  SCOPED_TRACE("n = " + std::to_string(items.size()) + ", offset " + std::to_string(offsets.in));
  const Checker<T> checker(items, scratch, offsets);
  const T some_item = items.empty() ? T{1} : items[items.size() * 2 / 3];
  checker.check_fill(some_item);
  checker.check_reduce();
  checker.check_min_element();
  checker.check_find(some_item);
  checker.check_equal(items);
  checker.check_scans(Operator::sum, T{3});
  checker.check_scans(Operator::max, some_item);
  checker.check_copy_if_and_partition(some_item);
  checker.check_unique_and_reduce_by_key({items.rbegin(), items.rend()});
  checker.check_scans_by_key({items.rbegin(), items.rend()}, T{3});
  checker.check_sort();
}

// One item stands out, or two, so that no other can give the same answer by chance.
template <class T>
void check_searches(std::int64_t n, const std::vector<std::int64_t>& positions, Offsets offsets) {
  const ZeroedScratch scratch(n);
  const std::vector<T> plain(n, T{5});
  for (const std::int64_t position : positions) {
    SCOPED_TRACE("position " + std::to_string(position));
    std::vector<T> items = plain;
    items[position] = T{4};
    Checker<T>(items, scratch, offsets).check_equal(plain);
    items[position + (n - position) / 2] = T{4};
    const Checker<T> checker(items, scratch, offsets);
    checker.check_min_element();
    checker.check_find(T{4});
    checker.check_find(T{0});
  }
}

template <class T>
class GpuPrimitives : public GpuTest {
 protected:
  static constexpr std::int64_t items_in(std::int64_t bytes) { return bytes / sizeof(T); }
};
using ItemTypes = testing::Types<std::int8_t, std::int16_t, std::int32_t, std::int64_t, float>;
TYPED_TEST_SUITE(GpuPrimitives, ItemTypes, );

// Long and short inputs alternate, so that each call finds the tile state of a different grid.
TYPED_TEST(GpuPrimitives, SmallLengthsShareOneScratch) {
  const std::int64_t tile = this->items_in(4096);
  const ZeroedScratch scratch(40 * tile);
  Random random;
  for (const std::int64_t n :
       std::vector<std::int64_t>{40 * tile, 0, tile + 1, 1, 37 * tile - 1, 2, tile, 17, tile - 1}) {
    check_all(random.items<TypeParam>(n, 3), scratch);
  }
  scratch.expect_guards_intact();
}

TYPED_TEST(GpuPrimitives, SmallUnalignedArrays) {
  const std::int64_t n = this->items_in(9000) + 1;
  const ZeroedScratch scratch(n);
  Random random;
  for (const Offsets offsets : {Offsets{1, 1, 1, 1}, Offsets{0, 3, 5, 14}, Offsets{15, 0, 2, 7}}) {
    check_all(random.items<TypeParam>(n, 3), scratch, offsets);
    check_all(random.items<TypeParam>(3), scratch, offsets);
  }
}

TYPED_TEST(GpuPrimitives, SmallInputsOfExtremeValues) {
  using Limits = std::numeric_limits<TypeParam>;
  const std::int64_t n = this->items_in(9000) + 1;
  const ZeroedScratch scratch(n);
  const TypeParam highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const TypeParam lowest = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  for (const TypeParam value : {lowest, highest}) {
    const std::vector<TypeParam> items(n, value);
    check_all(items, scratch, {.in = 1});
    Checker<TypeParam>(items, scratch).check_copy_if_and_partition(highest);
  }
}

TYPED_TEST(GpuPrimitives, SmallSearchesReachEveryEdge) {
  const std::int64_t n = this->items_in(40000) + 2;
  check_searches<TypeParam>(n, {0, 1, 15, n / 2, n - 2, n - 1}, {.in = 1, .second_in = 1});
  check_searches<TypeParam>(n, {0, n / 2 + 1, n - 1}, {.in = 0, .second_in = 1});
}

TYPED_TEST(GpuPrimitives, SearchesOfManyChunks) {
  const std::int64_t n = this->items_in(40'000'000) + 1;
  check_searches<TypeParam>(n, {7, n / 2, n - 1}, {});
}

// These sizes get every tile that the plans have.
TYPED_TEST(GpuPrimitives, LargerTiles) {
  const ZeroedScratch scratch(this->items_in(8'000'000));
  Random random;
  for (const std::int64_t bytes : {7'900'000, 700'000, 2'500'000, 1'300'000}) {
    check_all(random.items<TypeParam>(this->items_in(bytes) + 3, 3), scratch, {.out = 1});
  }
  check_all(random.items<TypeParam>(this->items_in(2'500'000), 3), scratch,
            {.in = 1, .second_in = 3});
  scratch.expect_guards_intact();
}

TYPED_TEST(GpuPrimitives, RunsOfAnyLength) {
  const std::int64_t n = this->items_in(4'000'000);
  const ZeroedScratch scratch(n);
  Random random;
  const auto values = random.items<TypeParam>(n);
  for (const std::uint64_t longest_run : {1, 40, 3000, 200'000}) {
    const Checker<TypeParam> checker(random.items<TypeParam>(n, longest_run), scratch);
    checker.check_unique_and_reduce_by_key(values);
    checker.check_scans_by_key(values, TypeParam{3});
    checker.check_copy_if_and_partition(TypeParam{0});
  }
}

class GpuPrimitivesOfOneType : public GpuTest {};

TEST_F(GpuPrimitivesOfOneType, SmallInputOfZerosAndNans) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> items{1, -0.0F, 0, nan, nan, 0, -0.0F, -1, nan};
  const ZeroedScratch scratch(std::ssize(items));
  const Checker<float> checker(items, scratch);
  checker.check_find(0);
  checker.check_find(nan);
  checker.check_equal(items);
  checker.check_copy_if_and_partition(0);
  checker.check_unique_and_reduce_by_key({1, 2, 3, 4, 5, 6, 7, 8, -0.0F});
  checker.check_scans_by_key({1, 2, 3, 4, 5, 6, 7, 8, -0.0F}, 3);
  const Checker<float> zeros({0, -0.0F}, scratch);
  zeros.check_equal({-0.0F, 0});
  zeros.check_min_element();
}

template <class T>
void check_scans_and_selections(std::int64_t n) {
  SCOPED_TRACE("n = " + std::to_string(n));
  const ZeroedScratch scratch(n, scan_scratch_bytes);
  const auto items = Random().items<T>(n, 3);
  const Checker<T> checker(items, scratch);
  checker.check_scans(Operator::sum, 3);
  checker.check_unique_and_reduce_by_key(items);
  checker.check_scans_by_key(items, 3);
  checker.check_copy_if_and_partition(0);
  scratch.expect_guards_intact();
}

// 16,383 items of 64 bits have the most of the smallest tiles.
TEST_F(GpuPrimitivesOfOneType, SmallScansStayWithinTheirPartOfTheScratch) {
  for (const std::int64_t n : {0, 1, 257, 16'383, 16'385}) {
    check_scans_and_selections<std::int64_t>(n);
  }
}

// Short and long inputs have separate slots, and each call must leave both kinds ready.
TEST_F(GpuPrimitivesOfOneType, ShortAndLongScansShareOneScratch) {
  constexpr std::int64_t longest_short =
      std::int64_t{max_short_tiles} * tile_threads * usual_packs_per_thread * 2;
  const ZeroedScratch scratch(longest_short + 1);
  Random random;
  for (const std::int64_t n :
       {longest_short + 1, longest_short, std::int64_t{5}, longest_short + 1}) {
    const auto items = random.items<std::int64_t>(n, 3);
    const Checker<std::int64_t> checker(items, scratch);
    checker.check_scans_by_key(items, 3);
    checker.check_reduce();
  }
  scratch.expect_guards_intact();
}

// A tile may have to look back over more tiles than a warp has lanes. With few multiprocessors, as
// the emulator may have, these are the largest tiles.
TEST_F(GpuPrimitivesOfOneType, ScansAndSelectionsOfManyTiles) {
  check_scans_and_selections<std::int64_t>(500'001);
}

TEST_F(GpuPrimitivesOfOneType, ScansAndSelectionsOfTheLargestTiles) {
  std::int64_t n = 1001;
  while (!takes_many_waves(4 * n)) {
    n += n / 8;
  }
  check_scans_and_selections<std::int32_t>(n);
}

TEST_F(GpuPrimitivesOfOneType, SmallRunsThatSpanTiles) {
  constexpr std::int64_t n = 20'000;
  const ZeroedScratch scratch(n);
  Random random;
  const auto values = random.items<std::int32_t>(n);
  const Checker<std::int32_t> checker(random.items<std::int32_t>(n, 5000), scratch);
  checker.check_unique_and_reduce_by_key(values);
  checker.check_scans_by_key(values, 3);
}

// Narrow items are compared a word at a time, where one item could disturb its neighbour.
TEST_F(GpuPrimitivesOfOneType, BytesAgainstEveryThreshold) {
  const ZeroedScratch scratch(5000);
  const Checker<std::int8_t> checker(Random().items<std::int8_t>(5000), scratch);
  for (int value = -128; value < 128; ++value) {
    checker.check_copy_if_and_partition(static_cast<std::int8_t>(value));
    checker.check_find(static_cast<std::int8_t>(value));
  }
}

// From this size on, a block's counters take as much shared memory as they can.
TEST_F(GpuPrimitivesOfOneType, SortOfManyKeys) {
  constexpr std::int64_t n = (1 << 24) + 1;
  const ZeroedScratch scratch(n);
  Checker<std::int16_t>(Random().items<std::int16_t>(n, 3), scratch).check_sort();
}

TEST_F(GpuPrimitivesOfOneType, GraphsReplay) {
  constexpr std::int64_t n = 100'000;
  const ZeroedScratch scratch(n);
  const Guarded<std::int16_t> items(n);
  Random random;
  with_graph([&](Stream stream) { sort(items.data(), items.data(), n, scratch.data(), stream); },
             [&](const auto& replay) {
               auto expected = random.items<std::int16_t>(n);
               items.upload(expected);
               replay();
               std::sort(expected.data(), expected.data() + n);
               expect_same("sort", items.contents(), expected);
             });
}

// The inputs are simple enough to know the results, and the ends of the outputs show them.
class GpuPrimitivesPast32Bits : public GpuTest {
 protected:
  using Byte = std::int8_t;
  using Bytes = std::vector<Byte>;

  static constexpr std::int64_t n = (std::int64_t{1} << 32) + 100'003;
  static constexpr Byte last_sum = static_cast<Byte>(n - 3);

  void SetUp() override {
    GpuTest::SetUp();
    if (!has_free_bytes(4 * n)) {
      GTEST_SKIP() << "no GPU with 17 GB free";
    }
  }

  // All ones, but for a -2 before the last.
  struct Arrays {
    Guarded<Byte> in{n};
    Guarded<Byte> out{n};
    Guarded<Byte> second_out{n};
    Guarded<std::int64_t> result{1};
    ZeroedScratch scratch{n};

    Arrays() {
      fill<Byte>(in.data(), n, 1, nullptr);
      fill<Byte>(in.data() + n - 2, 1, -2, nullptr);
    }
    std::int64_t number() const { return result.contents().front(); }
  };

  static Bytes last_three(const Guarded<Byte>& array, std::int64_t count = n) {
    array.expect_guards_intact();
    return download(array.data() + count - 3, 3);
  }
};

TEST_F(GpuPrimitivesPast32Bits, FillReduceAndSearch) {
  const Arrays arrays;
  expect_same("fill", last_three(arrays.in), {1, -2, 1});
  reduce(arrays.in.data(), n, arrays.out.data(), arrays.scratch.data(), nullptr);
  expect_same("reduce", download(arrays.out.data(), 1), {last_sum});
  min_element(arrays.in.data(), n, arrays.result.data(), arrays.scratch.data(), nullptr);
  EXPECT_EQ(arrays.number(), n - 2);
  arrays.out.fill_bytes(1);
  equal(arrays.in.data(), arrays.out.data(), n, arrays.result.data(), arrays.scratch.data(),
        nullptr);
  EXPECT_EQ(arrays.number(), 0);
  find<Byte>(arrays.in.data(), n, -2, arrays.result.data(), arrays.scratch.data(), nullptr);
  EXPECT_EQ(arrays.number(), n - 2);
}

TEST_F(GpuPrimitivesPast32Bits, SelectAndSort) {
  const Arrays arrays;
  copy_if<Byte>(arrays.in.data(), arrays.out.data(), n, 2, arrays.result.data(),
                arrays.scratch.data(), nullptr);
  EXPECT_EQ(arrays.number(), n);
  expect_same("copy_if", last_three(arrays.out), {1, -2, 1});
  partition<Byte>(arrays.in.data(), arrays.out.data(), arrays.second_out.data(), n, 0,
                  arrays.result.data(), arrays.scratch.data(), nullptr);
  EXPECT_EQ(arrays.number(), 1);
  expect_same("partition", last_three(arrays.second_out, n - 1), {1, 1, 1});
  fill<Byte>(arrays.in.data(), 1, 9, nullptr);
  sort(arrays.in.data(), arrays.out.data(), n, arrays.scratch.data(), nullptr);
  expect_same("sort, front", last_three(arrays.out, 3), {-2, 1, 1});
  expect_same("sort, back", last_three(arrays.out), {1, 1, 9});
}

// No two neighbours in the scan are equal, so each is a run.
TEST_F(GpuPrimitivesPast32Bits, ScanAndRuns) {
  const Arrays arrays;
  const Bytes last_sums{last_sum + 1, last_sum - 1, last_sum};
  inclusive_scan(arrays.in.data(), arrays.out.data(), n, Operator::sum, arrays.scratch.data(),
                 nullptr);
  expect_same("inclusive_scan", last_three(arrays.out), last_sums);
  unique(arrays.out.data(), arrays.second_out.data(), n, arrays.result.data(),
         arrays.scratch.data(), nullptr);
  EXPECT_EQ(arrays.number(), n);
  expect_same("unique", last_three(arrays.second_out), last_sums);
  arrays.second_out.fill_bytes();
  arrays.result.fill_bytes();
  reduce_by_key(arrays.out.data(), arrays.out.data(), arrays.in.data(), arrays.second_out.data(), n,
                arrays.result.data(), arrays.scratch.data(), nullptr);
  EXPECT_EQ(arrays.number(), n);
  expect_same("reduce_by_key, keys", last_three(arrays.in), last_sums);
  expect_same("reduce_by_key, sums", last_three(arrays.second_out), last_sums);
}

}  // namespace
}  // namespace gpubench::primitives::test
