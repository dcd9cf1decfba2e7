#include "src/analysis/tuning/tuning.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include <gpubench/sweep.hpp>

#include "src/analysis/tuning/local_search.hpp"

namespace gpubench {
namespace {

SearchSpace cube_of(std::int64_t side) {
  return {.axes = {{"a", range(1, side), 1}, {"b", range(1, side), 1}, {"c", range(1, side), 1}}};
}

// The time grows with the distance from the position 3 on each axis.
std::vector<PointIndices> search_path(std::int64_t side, std::uint64_t seed, std::size_t budget) {
  LocalSearch search(cube_of(side), PointIndices{0, 0, 0}, seed);
  std::vector<PointIndices> path;
  for (auto point = search.next(); point && path.size() < budget; point = search.next()) {
    double time_us = 1;
    for (const std::size_t position : path.emplace_back(*point)) {
      time_us += std::abs(static_cast<double>(position) - 3);
    }
    search.record((*point)[0] == 1 ? std::nullopt : std::optional(time_us));
  }
  return path;
}

TEST(LocalSearch, StartsAtTheDefaultAndTriesEveryPointOnce) {
  const auto path = search_path(6, 1, 1000);
  EXPECT_EQ(path.front(), (PointIndices{0, 0, 0}));
  EXPECT_EQ(path.size(), 216U);
  EXPECT_EQ(std::set(path.begin(), path.end()).size(), 216U);
}

TEST(LocalSearch, FollowsItsSeed) {
  EXPECT_EQ(search_path(20, 1, 50), search_path(20, 1, 50));
  EXPECT_NE(search_path(20, 1, 50), search_path(20, 2, 50));
}

TEST(LocalSearch, FindsTheBestOfABillionPoints) {
  EXPECT_EQ(std::ranges::count(search_path(1000, 1, 400), PointIndices{3, 3, 3}), 1);
}

// Of 400 confirmations on a GPU's timer, those that claim a gain.
int claimed_gains(double ratio, double noise) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  const auto attempt = [&](double time_us) {
    CaseResult result;
    result.time_us = Times{time_us * std::exp(std::normal_distribution<>(0, noise)(random))};
    result.method = Method{.timer = "events", .blocked = true};
    return result;
  };
  int claims = 0;
  for (int search = 0; search < 400; ++search) {
    std::vector<CaseResult> base;
    std::vector<CaseResult> next;
    Gain gain;
    while (!gain.is_settled) {
      base.push_back(attempt(100));
      next.push_back(attempt(100 * ratio));
      gain = gain_of(base, next, {}).value();
    }
    claims += gain.is_faster ? 1 : 0;
  }
  return claims;
}

TEST(Confirmation, RarelyTakesNoiseForAGain) {
  for (const double noise : {0.002, 0.02, 0.1}) {
    EXPECT_LE(claimed_gains(1, noise), 20) << noise;
  }
}

TEST(Drift, IsOnlyWhatNoiseCannotExplain) {
  const Times first{.median = 100, .min = 99.9, .max = 100.1};
  EXPECT_DOUBLE_EQ(drift_between(first, {.median = 110, .min = 109, .max = 111}), 1.1);
  EXPECT_DOUBLE_EQ(drift_between(first, {.median = 90, .min = 89, .max = 91}), 0.9);
  EXPECT_EQ(drift_between(first, {.median = 101, .min = 101, .max = 101}), 1);
  EXPECT_EQ(drift_between(first, {.median = 110, .min = 100, .max = 120}), 1);
}

TEST(Confirmation, FindsAGainBeyondTheThresholdOnly) {
  EXPECT_EQ(claimed_gains(0.95, 0.002), 400);
  EXPECT_EQ(claimed_gains(0.99, 0.002), 0);
}

}  // namespace
}  // namespace gpubench
