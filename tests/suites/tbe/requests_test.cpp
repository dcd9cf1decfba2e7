#include "suites/tbe/requests.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "suites/tbe/distributions.hpp"

namespace gpubench::tbe {
namespace {

std::vector<Table> one_table(Key rows) {
  return {{.rows = rows, .dim = 4, .stride = 4}};
}

Int64s first_request(const RequestConfig& config, Key rows, std::uint64_t seed = 1) {
  return RequestSource(config, one_table(rows), {seed}).next_ids();
}

// The figures are those of a simulation of FBGEMM's generator.
TEST(Requests, TheZipfWorkloadHasItsKnownShape) {
  std::unordered_map<std::int64_t, int> counts;
  for (const std::int64_t id :
       first_request({.batch = 13107, .bag = 55, .alpha = 1.15}, 10'000'000)) {
    ++counts[id];
  }
  const auto from = [&](int min_count) {
    std::pair<double, double> rows_and_share;
    for (const auto& [id, count] : counts) {
      rows_and_share.first += count >= min_count ? 1 : 0;
      rows_and_share.second += count >= min_count ? count / 720885.0 : 0;
    }
    return rows_and_share;
  };
  EXPECT_NEAR(from(1).first, 209'500, 2000);
  EXPECT_NEAR(from(1).first - from(2).first, 180'600, 2000);
  EXPECT_NEAR(from(32).first, 1460, 40);
  EXPECT_NEAR(from(32).second, 0.58, 0.01);
  EXPECT_NEAR(from(1024).first, 68, 3);
  EXPECT_NEAR(from(1024).second, 0.33, 0.01);
  EXPECT_GE(from(13'090).first, 1);
  EXPECT_EQ(from(13'108).first, 0);
}

TEST(Requests, UniformIdsRepeatByChanceAndRiseWithinABag) {
  RequestSource source({.batch = 13107, .bag = 55}, one_table(10'000'000), {1});
  const Int64s ids = source.next_ids();
  EXPECT_NEAR(count_distinct({.each = one_table(10'000'000)}, source.bags(), ids)[0], 695'500, 700);
  EXPECT_TRUE(std::is_sorted(ids.begin() + 55, ids.begin() + 110));
}

TEST(Requests, ASteepZipfStillGivesDistinctIdsAndStaysSkewed) {
  const Int64s ids = first_request({.batch = 20, .bag = 55, .alpha = 8}, 1'000'000);
  EXPECT_EQ(std::set(ids.begin(), ids.begin() + 55).size(), 55U);
  EXPECT_LT(std::set(ids.begin(), ids.end()).size(), 150U);
  const Int64s all = first_request({.bag = 40, .alpha = 1.15}, 40);
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), 40U);
}

TEST(Requests, TheSeedAloneDecides) {
  const RequestConfig config{.batch = 500, .bag = 9, .alpha = 1.15};
  RequestSource source(config, one_table(1000), {1});
  EXPECT_EQ(source.next_ids(), first_request(config, 1000));
  EXPECT_NE(source.next_ids(), first_request(config, 1000));
  EXPECT_NE(first_request(config, 1000, 2), first_request(config, 1000));
}

TEST(Requests, ReuseKeepsAnExactShareOfPositions) {
  RequestSource source({.batch = 100, .bag = 10, .reuse = 0.25}, one_table(2'000'000'000), {1});
  const Int64s first = source.next_ids();
  const Int64s second = source.next_ids();
  EXPECT_EQ(std::ranges::count_if(first,
                                  [&](const auto& id) { return id == second[&id - first.data()]; }),
            250);
}

TEST(Requests, LengthsVaryAsAsked) {
  const auto lengths = [](Lengths distribution) {
    const RequestSource source({.batch = 2000, .bag = 3, .lengths = distribution, .bag_spread = 4},
                               one_table(9), {1});
    std::map<std::int64_t, int> counts;
    for (std::size_t bag = 0; bag < 2000; ++bag) {
      ++counts[source.bags().offsets[bag + 1] - source.bags().offsets[bag]];
    }
    return counts;
  };
  EXPECT_EQ(lengths(Lengths::uniform).begin()->first, 3);
  EXPECT_EQ(lengths(Lengths::uniform).rbegin()->first, 7);
  EXPECT_EQ(lengths(Lengths::normal).begin()->first, 0);
  EXPECT_NEAR(lengths(Lengths::normal)[0], 2000 * 0.3085, 70);  // below 1, half a deviation down
}

TEST(Requests, EachTableHasItsOwnBatchBagAndSkew) {
  RequestSource source({.batch = PerTable(Int64s{300, 100}),
                        .bag = PerTable(Int64s{2, 5}),
                        .alpha = PerTable(std::vector{1.0, 3.0})},
                       {{.rows = 1'000'000}, {.first_key = 1'000'000, .rows = 50'000}}, {1});
  const Int64s ids = source.next_ids();
  EXPECT_EQ(source.bags().first_of_table, (Int64s{0, 300, 400}));
  ASSERT_EQ(ids.size(), 600U + 500U);
  EXPECT_GT(std::set(ids.begin(), ids.begin() + 600).size(), 595U);
  EXPECT_LT(std::set(ids.begin() + 600, ids.end()).size(), 60U);
  EXPECT_LT(*std::max_element(ids.begin() + 600, ids.end()), 50'000);
}

TEST(Requests, HittersHaveTheirShareAndRepeatsCluster) {
  const Int64s ids = first_request(
      {.batch = 2000, .bag = 10, .distribution = IdDistribution::power, .hitters = {0.02, 0.01}},
      1'000'000'000);
  EXPECT_NEAR(std::ranges::count(ids, 0), 400, 70);
  EXPECT_NEAR(std::ranges::count(ids, 1), 200, 50);
  const auto adjacent = std::ranges::count_if(
      ids, [&](const auto& id) { return &id != ids.data() && id == (&id)[-1]; });
  EXPECT_NEAR(adjacent, 0.6 * 600, 70);
}

TEST(PowerLaw, GivesEachValueItsProbability) {
  for (const double exponent : {0.1, 1.0, 2.5}) {
    const PowerLaw distribution(0.5, exponent, 4);
    RandomStream random(1);
    std::array<double, 4> counts{};
    for (int draw = 0; draw < 40'000; ++draw) {
      ++counts.at(distribution(random));
    }
    double total = 0;
    for (const double x : {0.5, 1.5, 2.5, 3.5}) {
      total += std::pow(x, -exponent);
    }
    for (int k = 0; k < 4; ++k) {
      EXPECT_NEAR(counts.at(k) / 40'000, std::pow(k + 0.5, -exponent) / total, 0.008);
    }
  }
}

TEST(RandomPermutation, IsOneToOne) {
  for (const int count : {1, 2, 3, 64, 1000}) {
    std::set<std::int64_t> ids;
    for (int rank = 0; rank < count; ++rank) {
      ids.insert(RandomPermutation(count, {1})(rank));
    }
    EXPECT_EQ(std::ssize(ids), count);
    EXPECT_EQ(*ids.rbegin(), count - 1);
  }
}

}  // namespace
}  // namespace gpubench::tbe
