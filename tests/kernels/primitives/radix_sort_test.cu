// The tests whose names begin with Small are quick enough for compute-sanitizer.
#include <bit>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>

#include "kernels/primitives/sort_job.hpp"
#include "tests/kernels/primitives/checker.hpp"

namespace gpubench::primitives::test {
namespace {

// Any bits but a NaN's.
template <class T>
T key_with_bits(std::uint64_t bits) {
  const auto key = std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
  return std::isnan(key) ? T{} : key;
}

template <class T>
std::vector<T> keys_with_bits(std::int64_t n, const std::function<std::uint64_t()>& next_bits) {
  std::vector<T> keys(n);
  std::ranges::generate(keys, [&] { return key_with_bits<T>(next_bits()); });
  return keys;
}

template <class T>
std::vector<T> uniform_keys(std::int64_t n, Random& random) {
  return keys_with_bits<T>(n, [&] { return random.bits(); });
}

struct Placement {
  bool is_in_place = false;
  int offset = 0;
};

// What a sort did, by the plan that it leaves at the start of its workspace. Any method gives the
// right result, so only this shows that keys went the quick way.
template <class T>
std::string method_in(Workspace workspace) {
  const auto plan = download(static_cast<const SortPlan<BitsOf<T>>*>(workspace.data), 1).front();
  return plan.uses_buckets ? "buckets, " + std::to_string(plan.deferred_count) + " deferred"
                           : std::to_string(std::popcount(plan.varying_digits)) + " passes";
}

const std::string all_by_buckets = "buckets, 0 deferred";

// A key's value is its position. Returns the method of the sort by key.
template <class T>
std::string check_sorts(const std::vector<T>& keys, Placement placement = {}) {
  const std::int64_t n = std::ssize(keys);
  SCOPED_TRACE("n = " + std::to_string(n));
  std::vector<T> positions(n);
  std::iota(positions.begin(), positions.end(), T{});
  std::vector<std::pair<T, T>> pairs(n);
  std::ranges::transform(keys, positions, pairs.begin(),
                         [](T key, T i) { return std::pair(key, i); });
  std::sort(pairs.data(), pairs.data() + n);
  std::vector<T> sorted(n);
  std::vector<T> origins(n);
  for (std::int64_t i = 0; i < n; ++i) {
    std::tie(sorted[i], origins[i]) = pairs[i];
  }

  const Guarded<T> in(n, placement.offset);
  const Guarded<T> in_values(n, 2 * placement.offset);
  const Guarded<T> apart(n, 3 * placement.offset);
  const Guarded<T> values_apart(n, placement.offset);
  const Guarded<T>& out = placement.is_in_place ? in : apart;
  const Guarded<T>& out_values = placement.is_in_place ? in_values : values_apart;
  in.upload(keys);
  sort(in.data(), out.data(), n, PoisonedWorkspace(sort_workspace_bytes<T>(n)), nullptr);
  EXPECT_TRUE(out.contents() == sorted) << "sort";  // as numbers, for -0 and 0 may be in any order

  apart.fill_bytes();
  in.upload(keys);
  in_values.upload(positions);
  const PoisonedWorkspace workspace(sort_by_key_workspace_bytes<T>(n));
  sort_by_key(in.data(), in_values.data(), out.data(), out_values.data(), n, workspace, nullptr);
  expect_same("sort_by_key, keys", out.contents(), sorted);
  expect_same("sort_by_key, values", out_values.contents(), origins);
  if (!placement.is_in_place) {
    expect_same("the input", in.contents(), keys);
  }
  return n == 0 ? "" : method_in<T>(workspace);
}

template <class T>
void check_distributions(std::int64_t n) {
  Random random;
  const std::string all_passes = std::to_string(sizeof(T)) + " passes";
  bool is_in_place = false;
  const auto method_for = [&](const std::function<std::uint64_t()>& next_bits) {
    is_in_place = !is_in_place;
    return check_sorts(keys_with_bits<T>(n, next_bits), {.is_in_place = is_in_place});
  };
  EXPECT_EQ(method_for([] { return 7; }), "0 passes");
  EXPECT_EQ(method_for([&] { return random.bits() & 0xff00; }), "1 passes");
  EXPECT_EQ(method_for([&] { return random.bits() & 0x3f0f0003 & random.bits(); }), "3 passes");
  EXPECT_EQ(method_for([&] { return random.bits() % 5 * 0x9e3779b97f4a7c15U; }), all_passes);
  EXPECT_EQ(method_for([&] { return random.bits() & random.bits() & random.bits(); }), all_passes);
  EXPECT_EQ(method_for([&] { return random.bits() % 2000 - 1000; }), all_passes);
  EXPECT_EQ(method_for([&] { return random.bits() % (BitsOf<T>{} - 1) / 5 + 123; }),
            all_by_buckets);
  std::vector<T> keys = uniform_keys<T>(n, random);
  std::sort(keys.data(), keys.data() + n);
  EXPECT_EQ(check_sorts(keys), all_by_buckets);
  EXPECT_EQ(check_sorts<T>({keys.rbegin(), keys.rend()}), all_by_buckets);
}

// Uniform, but for `count` keys within `width` of each other: too few for a sample to show.
template <class T>
std::vector<T> keys_with_cluster(std::int64_t n, std::int64_t count, std::uint64_t width) {
  Random random;
  std::vector<T> keys = uniform_keys<T>(n, random);
  for (std::int64_t i = 0; i < count; ++i) {
    keys[random.bits() % n] = key_with_bits<T>(0x1234'5678'3456'ff00 + random.bits() % width);
  }
  return keys;
}

template <class T>
class GpuRadixSort : public GpuTest {};
using KeyWidths = testing::Types<std::int32_t, std::int64_t>;
TYPED_TEST_SUITE(GpuRadixSort, KeyWidths, );

TYPED_TEST(GpuRadixSort, SmallLengths) {
  Random random;
  for (const std::int64_t n : {0, 1, 2, 33, 4608, 4609, 8192}) {
    check_sorts(uniform_keys<TypeParam>(n, random), {.is_in_place = n % 2 == 0, .offset = 1});
  }
}

TYPED_TEST(GpuRadixSort, SmallDistributions) {
  check_distributions<TypeParam>(sizeof(TypeParam) == 4 ? 7500 : 4700);
}

TYPED_TEST(GpuRadixSort, SmallBucketsWithCrowdedBins) {
  const std::string one_deferred = "buckets, 1 deferred";
  EXPECT_EQ(check_sorts(keys_with_cluster<TypeParam>(20'000, 30, 3)), all_by_buckets);
  EXPECT_EQ(check_sorts(keys_with_cluster<TypeParam>(20'000, 60, 600), {.is_in_place = true}),
            one_deferred);
  Random random;
  for (const std::uint64_t distinct : {1, 3}) {
    const auto next_bits = [&] { return random.bits() % distinct * 0x10'0001; };
    EXPECT_EQ(check_sorts(keys_with_bits<TypeParam>(999, next_bits)), one_deferred);
  }
}

// A sample is unlikely to meet either.
TYPED_TEST(GpuRadixSort, SmallRangeWithTwoOutliers) {
  Random random;
  auto keys = keys_with_bits<TypeParam>(40'000, [&] { return random.bits() % (1 << 26); });
  keys[5] = std::numeric_limits<TypeParam>::max();
  keys[39'990] = std::numeric_limits<TypeParam>::lowest();
  EXPECT_EQ(check_sorts(keys), all_by_buckets);
}

TYPED_TEST(GpuRadixSort, DistributionsOfManyKeys) {
  check_distributions<TypeParam>(3'000'001);
}

class GpuRadixSortOfOneType : public GpuTest {};

// Buckets are numbered in two digits from here on, and one of them has more than a tile of keys.
TEST_F(GpuRadixSortOfOneType, TwoPassesAndAnOverfullBucket) {
  const auto keys = keys_with_cluster<std::int32_t>(1'050'000, 3500, 70'000);
  EXPECT_EQ(check_sorts(keys, {.is_in_place = true}), "buckets, 1 deferred");
}

TEST_F(GpuRadixSortOfOneType, SmallInputsOfTheOtherTypes) {
  Random random;
  check_sorts(uniform_keys<float>(5000, random));
  check_sorts(uniform_keys<double>(5000, random));
  check_sorts(uniform_keys<std::uint32_t>(5000, random));
  check_sorts(uniform_keys<std::uint64_t>(5000, random));
}

TEST_F(GpuRadixSortOfOneType, SmallInputsKeepTheOrderOfZerosOfBothSigns) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const std::vector<float> special{0.0F, -0.0F, 1e-45F, -1e-45F, infinity, -infinity};
  Random random;
  for (const std::int64_t n : {30, 1000, 5000}) {
    std::vector<float> keys(n);
    std::ranges::generate(keys, [&] { return special[random.bits() % special.size()]; });
    check_sorts(keys);
  }
  auto spread = keys_with_bits<float>(5000, [&] { return random.bits() & 0xbfff'ffff; });
  std::copy_n(std::vector{0.0F, -0.0F, 0.0F, -0.0F}.begin(), 4, spread.begin());
  EXPECT_EQ(check_sorts(spread), all_by_buckets);
}

TEST_F(GpuRadixSortOfOneType, SmallInputHasItsNansAtTheEnds) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const Guarded<float> keys(4);
  keys.upload({1, nan, -nan, -2});
  sort(keys.data(), keys.data(), 4, PoisonedWorkspace(sort_workspace_bytes<float>(4)), nullptr);
  expect_same("sort", keys.contents(), {-nan, -2, 1, nan});
}

// Checks the order and the sum alone, since sorting so many keys on the host would take long.
std::string method_for_many(std::int64_t n, const std::function<std::uint64_t()>& next_bits) {
  const auto unsorted = keys_with_bits<std::uint32_t>(n, next_bits);
  const Guarded<std::uint32_t> keys(n);
  keys.upload(unsorted);
  const PoisonedWorkspace workspace(sort_workspace_bytes<std::uint32_t>(n));
  sort(keys.data(), keys.data(), n, workspace, nullptr);
  const std::vector<std::uint32_t> sorted = keys.contents();
  EXPECT_TRUE(std::is_sorted(sorted.begin(), sorted.end()));
  EXPECT_EQ(std::accumulate(sorted.begin(), sorted.end(), std::uint64_t{0}),
            std::accumulate(unsorted.begin(), unsorted.end(), std::uint64_t{0}));
  return method_in<std::uint32_t>(workspace);
}

// No part of the range has much more than its share, yet nearly every bucket would overflow.
TEST_F(GpuRadixSortOfOneType, RangeWithAGapGoesByPasses) {
  Random random;
  const auto next_bits = [&] {
    const std::uint64_t key = random.bits() % 0xd800'0000;
    return key < 0x8000'0000 ? key : key + 0x2800'0000;
  };
  EXPECT_EQ(method_for_many(1 << 20, next_bits), "4 passes");
}

// With 64 copies of each key nearly every bucket would be deferred, yet the sample hardly repeats.
TEST_F(GpuRadixSortOfOneType, LongInputGoesByBucketsUnlessItsKeysHaveManyCopies) {
  constexpr std::int64_t n = 1 << 28;
  if (!has_free_bytes(10 * n)) {
    GTEST_SKIP() << "no GPU with 3 GB free";
  }
  Random random;
  EXPECT_EQ(method_for_many(n, [&] { return random.bits(); }), all_by_buckets);
  EXPECT_EQ(method_for_many(n, [&] { return random.bits() % (n / 64) * 0x9e37'79b9; }), "4 passes");
}

// From 2^30 keys on, the look-back's slots have 64 bits.
TEST_F(GpuRadixSortOfOneType, MoreKeysThanThirtyBitsCount) {
  constexpr std::int64_t n = (std::int64_t{1} << 30) + 100'003;
  if (!has_free_bytes(10 * n)) {
    GTEST_SKIP() << "no GPU with 11 GB free";
  }
  const Guarded<std::int32_t> keys(n);
  fill<std::int32_t>(keys.data(), n, 0x0101, nullptr);
  fill<std::int32_t>(keys.data() + 7, 1, 0x0200, nullptr);
  fill<std::int32_t>(keys.data() + n - 7, 1, 0x0002, nullptr);
  sort(keys.data(), keys.data(), n, PoisonedWorkspace(sort_workspace_bytes<std::int32_t>(n)),
       nullptr);
  expect_same("front", download(keys.data(), 2), {0x0002, 0x0101});
  expect_same("back", download(keys.data() + n - 2, 2), {0x0101, 0x0200});
}

TEST(PrimitivesWorkspace, IsRefusedIfTooSmallOrMisaligned) {
  alignas(256) static char memory[512];
  const auto sort_with = [](Workspace workspace) {
    sort<float>(nullptr, nullptr, 1, workspace, nullptr);
  };
  EXPECT_THROW(sort_with({memory, sort_workspace_bytes<float>(1) - 1}), std::invalid_argument);
  constexpr std::int64_t n = 1 << 16;
  EXPECT_THROW(shuffle<float>(nullptr, nullptr, n, 1, {memory, n * sizeof(float)}, nullptr),
               std::invalid_argument);
  EXPECT_THROW(sort_with({memory + 8, sort_workspace_bytes<float>(1)}), std::invalid_argument);
}

template <class T>
void check_stated_sizes(std::int64_t n) {
  const std::size_t bytes = n * sizeof(T);
  const std::size_t copy_and_more = bytes * (n < 1'000'000'000 ? 104 : 107) / 100;
  EXPECT_LE(sort_workspace_bytes<T>(n), copy_and_more + (24 << 10));
  EXPECT_LE(sort_by_key_workspace_bytes<T>(n), 2 * copy_and_more + (24 << 10));
  EXPECT_LE(shuffle_workspace_bytes<T>(n), copy_and_more + (8 << 10));
  EXPECT_LE(search_workspace_bytes<T>(n), bytes * 4 / 100);
  EXPECT_LE(merge_workspace_bytes<T>(n), bytes / 100 + 1024);
  EXPECT_LE(scan_scratch_bytes(n), n <= 1'700'000 ? 2400 + n / 56 : scratch_bytes(n));
  EXPECT_LE(scan_scratch_bytes(n), 288 + 2 * bytes / 10) << "a tenth of the keys and values";
}

TEST(PrimitivesWorkspace, IsNoLargerThanTheHeaderSays) {
  for (std::int64_t n = 0; n < 20'000'000'000; n += n / 3 + 1) {
    SCOPED_TRACE("n = " + std::to_string(n));
    check_stated_sizes<std::int32_t>(n);
    check_stated_sizes<std::int64_t>(n);
  }
}

}  // namespace
}  // namespace gpubench::primitives::test
