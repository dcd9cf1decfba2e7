#include "suites/storage/read_schedule.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "suites/storage/search.hpp"

namespace gpubench::storage {
namespace {

Config config_of(const char* model, Point overrides) {
  return {model, "h100", "scaled", std::move(overrides)};
}

TEST(ReadSchedule, ReadersCoverEachSampleAndPositionOnceAndNoStepWaitsForEver) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Config config =
        config_of(std::array{"unet3d", "cosmoflow", "resnet50"}.at(trial % 3),
                  {{"reader.batch_size", 1 + random() % 9},
                   {"reader.read_threads", random() % 7},
                   {"reader.prefetch_size", random() % 6},
                   {"dataset.data_folder", "s3://bucket"},
                   {"storage.storage_options.prefetch_window", 1 + random() % 3}});
    const auto steps = static_cast<std::int64_t>(1 + random() % 12);
    const ReadSchedule schedule(config, steps);
    std::vector<std::int64_t> samples;
    std::vector<std::int64_t> positions;
    for (std::int64_t reader = 0; reader < schedule.readers(); ++reader) {
      for (std::int64_t done = 0; schedule.position(reader, done) < schedule.samples(); ++done) {
        samples.push_back(schedule.first_of(reader) + done);
        positions.push_back(schedule.position(reader, done));
      }
    }
    std::vector<std::int64_t> each_once(steps * config.batch);
    std::iota(each_once.begin(), each_once.end(), 0);
    std::ranges::sort(positions);
    ASSERT_EQ(samples, each_once) << trial;
    ASSERT_EQ(positions, each_once) << trial;
    for (std::int64_t step = 0; step < steps; ++step) {
      ASSERT_LE(schedule.needed_for(step), schedule.allowed_at(step)) << trial;
    }
  }
}

TEST(ReadSchedule, PytorchsThreadsTakeWholeBatchesAndKeepTheirShareInFlight) {
  const auto batches_ahead = [](int threads, int prefetch) {
    const ReadSchedule schedule(
        config_of("unet3d", {{"reader.read_threads", threads}, {"reader.prefetch_size", prefetch}}),
        99);
    return (schedule.allowed_at(0) - schedule.needed_for(0)) / 7;
  };
  EXPECT_EQ(batches_ahead(4, 2), 4);
  EXPECT_EQ(batches_ahead(4, 0), 8);
  EXPECT_EQ(batches_ahead(2, 5), 6);
  EXPECT_EQ(batches_ahead(0, 2), 0);
  const ReadSchedule stock(config_of("unet3d", {}), 99);
  EXPECT_EQ(stock.position(1, 6), 13);
  EXPECT_EQ(stock.position(1, 7), 35);
}

TEST(ReadSchedule, AShuffleBufferFillsBeforeTheFirstBatch) {
  EXPECT_EQ(ReadSchedule(config_of("cosmoflow", {}), 99).needed_for(0), 2);
  EXPECT_EQ(ReadSchedule(config_of("resnet50", {}), 99).needed_for(0), 400);
}

TEST(Search, FindsEveryAnswerWithoutTryingFarBeyondIt) {
  for (std::int64_t limit = 0; limit < 40; ++limit) {
    for (std::int64_t answer = 0; answer < 45; ++answer) {
      const auto passes = [&](std::int64_t count) {
        EXPECT_LE(count, std::min(limit, 2 * answer + 1));
        return count <= answer;
      };
      ASSERT_EQ(max_passing(limit, passes), std::min(answer, limit));
    }
  }
}

}  // namespace
}  // namespace gpubench::storage
