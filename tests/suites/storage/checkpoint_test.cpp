#include <gtest/gtest.h>

#include <random>

#include "suites/storage/checkpoint_job.hpp"
#include "suites/storage/state_pattern.hpp"

namespace gpubench::storage {
namespace {

TEST(StatePattern, AnyRangeIsThatOfTheWholeAndAnyWrongBitIsFound) {
  const StatePattern pattern(7);
  std::string whole(30'000, '\0');
  pattern.fill(0, whole);
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const auto offset = static_cast<std::int64_t>(random() % 15'000);
    std::string part(1 + random() % 15'000, '\0');
    pattern.fill(offset, part);
    ASSERT_EQ(part, whole.substr(offset, part.size())) << trial;
    ASSERT_EQ(pattern.first_difference(offset, part), std::nullopt) << trial;
    const auto wrong = static_cast<std::int64_t>(random() % part.size());
    part[wrong] = static_cast<char>(part[wrong] ^ 1 << random() % 8);
    ASSERT_EQ(pattern.first_difference(offset, part), offset + wrong) << trial;
  }
}

// No test has room to run the first two.
TEST(CheckpointJob, AnyChangeButMoreRanksMakesItScaled) {
  const auto category = [](std::int64_t ranks, std::int64_t scale, int count, double pause_s) {
    return CheckpointJob{{"llama3-70b", ranks, scale}, count, pause_s}.category;
  };
  EXPECT_EQ(category(0, 1, 10, 5), "closed");
  EXPECT_EQ(category(72, 1, 10, 5), "open");
  EXPECT_EQ(category(56, 1, 10, 5), "scaled");
  EXPECT_EQ(category(64, 2, 10, 5), "scaled");
  EXPECT_EQ(category(64, 1, 9, 5), "scaled");
  EXPECT_EQ(category(64, 1, 10, 4), "scaled");
}

}  // namespace
}  // namespace gpubench::storage
