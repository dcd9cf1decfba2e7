// Every statistic here must lie within five standard deviations of what a uniform shuffle gives.
// The seeds are fixed, so a test that passes once always does.
#include <cmath>
#include <map>
#include <set>
#include <string>

#include "kernels/primitives/bucket_shuffle.hpp"
#include "tests/kernels/primitives/checker.hpp"

namespace gpubench::primitives::test {
namespace {

// By buckets, also at the lengths for which shuffle() takes another way.
template <class T>
void shuffle_by_buckets(const T* in, T* out, std::int64_t n, std::uint64_t seed,
                        Workspace workspace, Stream stream) {
  using Bits = std::make_unsigned_t<T>;
  bucket_shuffle(reinterpret_cast<const Bits*>(in), reinterpret_cast<Bits*>(out), n, {seed},
                 workspace, stream);
}

// Of the numbers from 0 to n - 1.
template <class T, auto Shuffle = shuffle<T>>
std::vector<T> shuffled(std::int64_t n, std::uint64_t seed, bool is_in_place = false) {
  std::vector<T> numbers(n);
  std::iota(numbers.begin(), numbers.end(), T{});
  const Guarded<T> in(n, 1);
  const Guarded<T> apart(n, 3);
  const Guarded<T>& out = is_in_place ? in : apart;
  in.upload(numbers);
  Shuffle(in.data(), out.data(), n, seed, PoisonedWorkspace(shuffle_workspace_bytes<T>(n)),
          nullptr);
  std::vector<T> result = out.contents();
  std::vector<T> found(n, T{-1});
  for (const T number : result) {
    found.at(static_cast<std::size_t>(number)) = number;
  }
  expect_same("the items", found, numbers);
  return result;
}

// Pearson's statistic of counts that should all be equal, in standard deviations. Counts that are
// too even are as wrong as uneven ones.
double unevenness(const std::vector<double>& counts, double degrees_of_freedom) {
  const double mean =
      std::accumulate(counts.begin(), counts.end(), 0.0) / static_cast<double>(counts.size());
  double statistic = 0;
  for (const double count : counts) {
    statistic += (count - mean) * (count - mean) / mean;
  }
  return std::abs(statistic - degrees_of_freedom) / std::sqrt(2 * degrees_of_freedom);
}

// The largest deviation of: where each part of the input went, the same by the low bits of the
// positions, which parts became neighbours, how often an item exceeds the one before it, and how
// many items are still next to a near neighbour.
template <class T>
double largest_deviation(const std::vector<T>& items) {
  constexpr std::int64_t parts = 32;
  const std::int64_t n = std::ssize(items);
  std::vector<std::vector<double>> tables(3, std::vector<double>(parts * parts));
  double ascents = 0;
  double near_pairs = 0;
  for (std::int64_t i = 0; i < n; ++i) {
    const auto item = static_cast<std::int64_t>(items[i]);
    const auto previous = static_cast<std::int64_t>(items[(i + n - 1) % n]);
    ++tables[0][item * parts / n * parts + i * parts / n];
    ++tables[1][item % parts * parts + i % parts];
    ++tables[2][item * parts / n * parts + previous * parts / n];
    ascents += item > previous ? 1 : 0;
    near_pairs += std::abs(item - previous) <= 64 ? 1 : 0;
  }
  const auto length = static_cast<double>(n);
  double largest = std::max(std::abs(ascents - length / 2) / std::sqrt(length / 12),
                            std::abs(near_pairs - 128) / std::sqrt(128.0));
  for (const std::vector<double>& table : tables) {
    largest = std::max(largest, unevenness(table, (parts - 1) * (parts - 1)));
  }
  return largest;
}

// The tests pin it, so that every GPU and both widths of warp must give the same order.
std::uint64_t digest_of(const std::vector<std::int32_t>& items) {
  return std::accumulate(
      items.begin(), items.end(), std::uint64_t{0},
      [](std::uint64_t digest, std::int32_t item) { return digest * 1'000'003 + item; });
}

class GpuShuffle : public GpuTest {};

TEST(ShuffleStatistics, RejectAShuffleWithinPartsAndAcceptAWholeOne) {
  std::vector<std::int32_t> items(64 << 10);
  std::iota(items.begin(), items.end(), 0);
  Random random;
  const auto shuffle_part = [&](std::size_t first, std::size_t count) {
    for (std::size_t i = count - 1; i > 0; --i) {
      std::swap(items[first + i], items[first + random.bits() % (i + 1)]);
    }
  };
  for (std::size_t row = 0; row < 16; ++row) {
    shuffle_part(row * 4096, 4096);
  }
  EXPECT_GT(largest_deviation(items), 5);
  shuffle_part(0, items.size());
  EXPECT_LT(largest_deviation(items), 5);
}

TEST_F(GpuShuffle, SmallLengthsKeepEveryItem) {
  for (const std::int64_t n : {0, 1, 4608, 4609, 14'337}) {
    SCOPED_TRACE("n = " + std::to_string(n));
    shuffled<std::int32_t>(n, n, n % 2 == 0);
    shuffled<std::int64_t>(n, n, n % 2 == 1);
    shuffled<std::int64_t, shuffle_by_buckets<std::int64_t>>(n, n);
  }
}

TEST_F(GpuShuffle, EveryOrderOfFourIsEquallyLikely) {
  std::map<std::vector<std::int32_t>, double> orders;
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    ++orders[shuffled<std::int32_t>(4, seed)];
  }
  std::vector<double> counts(24);
  std::ranges::transform(orders, counts.begin(), [](const auto& order) { return order.second; });
  EXPECT_EQ(orders.size(), 24);
  EXPECT_LT(unevenness(counts, 23), 5);
}

TEST_F(GpuShuffle, ABijectionIsUniformAndFollowsFromTheSeed) {
  for (const std::int64_t n : {5 << 10, 33 << 10, 64 << 10}) {
    EXPECT_LT(largest_deviation(shuffled<std::int32_t>(n, n)), 5) << n;
  }
  EXPECT_EQ(digest_of(shuffled<std::int32_t>(5000, 1)), 2843979293040547064U);
  EXPECT_NE(shuffled<std::int32_t>(5000, 1), shuffled<std::int32_t>(5000, 2));
}

// A Feistel network that combines its halves by XOR gives only even permutations.
TEST_F(GpuShuffle, ABijectionMayBeOddOrEven) {
  std::set<bool> parities;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    auto items = shuffled<std::int32_t>(8192, seed);
    bool is_odd = false;
    for (std::int32_t i = 0; i < std::ssize(items); ++i) {
      for (; items[i] != i; is_odd = !is_odd) {
        std::swap(items[i], items[items[i]]);
      }
    }
    parities.insert(is_odd);
  }
  EXPECT_EQ(parities.size(), 2);
}

TEST_F(GpuShuffle, OnePassIsUniformAndFollowsFromTheSeed) {
  const auto items = shuffled<std::int32_t, shuffle_by_buckets<std::int32_t>>(64 << 10, 1);
  EXPECT_LT(largest_deviation(items), 5);
  EXPECT_EQ(digest_of(items), 7121358098466736462U);
}

TEST_F(GpuShuffle, TwoPassesAreUniformAndFollowFromTheSeed) {
  const auto items = shuffled<std::int32_t, shuffle_by_buckets<std::int32_t>>(1025 << 10, 3, true);
  EXPECT_LT(largest_deviation(items), 5);
  EXPECT_EQ(digest_of(items), 2563452484342843268U);
}

TEST_F(GpuShuffle, ManyItemsAreUniform) {
  EXPECT_LT(largest_deviation(shuffled<std::int32_t>(1 << 22, 6, true)), 5);
  EXPECT_LT(largest_deviation(shuffled<std::int64_t>(1 << 25, 4)), 5);
  EXPECT_LT(largest_deviation(shuffled<std::int32_t>((1 << 28) + 1024, 5, true)), 5);
}

}  // namespace
}  // namespace gpubench::primitives::test
