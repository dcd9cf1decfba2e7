#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "src/model/times.hpp"
#include "tests/worker/fakes.hpp"

namespace gpubench {
namespace {

std::function<double()> noise(double median, double spread) {
  return [=, random = std::mt19937(1)]() mutable {
    return median * std::lognormal_distribution(0.0, spread)(random);
  };
}

TEST(Sampler, FixedCountsAreExact) {
  FakeMachine machine;
  const Measurement taken = machine.measure({.warmup = 3, .iters = 100});
  EXPECT_EQ(machine.calls, 103);
  EXPECT_EQ(taken.record.warmup_calls, 3);
  EXPECT_EQ(taken.samples_us.size(), 100U);
  EXPECT_EQ(taken.record.stopped_by, "iters");
}

TEST(Sampler, ASteadyBodyStopsWithinHundredthsOfASecond) {
  FakeMachine machine;
  const Measurement taken = machine.measure();
  EXPECT_EQ(taken.record.stopped_by, "ci");
  EXPECT_FALSE(taken.record.noisy);
  EXPECT_LT(machine.time_s, 0.05);
  EXPECT_GE(taken.times.ci_high.value() - taken.times.ci_low.value(), 0.0319);
}

TEST(Sampler, ANoisyBodyIsSampledUntilItsMedianIsKnown) {
  FakeMachine machine;
  machine.next_us = noise(100, 0.1);
  const Measurement taken = machine.measure({.noise_percent = 0.5});
  EXPECT_EQ(taken.record.stopped_by, "ci");
  EXPECT_GT(taken.record.samples, 1000);
  EXPECT_LE(taken.record.noise_percent.value(), 0.5);
  EXPECT_NEAR(taken.times.median, 100, 1);
}

TEST(Sampler, RunningOutOfTimeIsSaid) {
  FakeMachine machine;
  machine.next_us = noise(100, 1);
  const Measurement taken = machine.measure({.max_time_s = 0.1});
  EXPECT_EQ(taken.record.stopped_by, "max_time");
  EXPECT_TRUE(taken.record.noisy);
  EXPECT_LT(machine.time_s, 0.2);
}

TEST(Sampler, TwoEqualModesEndSoonAndShowInTheInterval) {
  FakeMachine machine;
  machine.next_us = [&] { return machine.calls % 2 == 0 ? 6.5 : 7.5; };
  EXPECT_EQ(machine.measure().record.stopped_by, "max_time");

  machine.mode_gap_us = 1;
  const Measurement taken = machine.measure();
  EXPECT_EQ(taken.record.stopped_by, "ci");
  EXPECT_FALSE(taken.record.noisy);
  EXPECT_LT(taken.record.samples, 700);
  EXPECT_LE(taken.times.ci_low.value(), 6.5);
  EXPECT_GE(taken.times.ci_high.value(), 7.5);

  EXPECT_TRUE(machine.measure({.noise_percent = 1}).record.noisy);
}

TEST(Sampler, WarmUpOutlastsARisingClock) {
  FakeMachine machine;
  machine.reading = [&] {
    return Reading{.clock_mhz = 1000 + 9000 * std::min(machine.time_s, 0.1)};
  };
  machine.next_us = [&] { return machine.time_s < 0.1 ? 200 : 100; };
  EXPECT_EQ(machine.measure().times.max, 100);
}

TEST(Sampler, WarmUpOutlastsFallingTimes) {
  FakeMachine machine;
  machine.next_us = [&] { return std::max(100.0, 300 - 1000 * machine.time_s); };
  EXPECT_LT(machine.measure().times.max, 102);
}

TEST(Sampler, SamplingEndsOnWholeRotations) {
  FakeMachine machine;
  EXPECT_EQ(machine.measure({}, {}, 37).record.samples % 37, 0);
}

TEST(Sampler, TheWindowRuleTakesASecondAndAgreeingBatches) {
  FakeMachine steady;
  EXPECT_EQ(steady.measure({.stop = StopRule::window}).record.stopped_by, "window");
  EXPECT_NEAR(steady.time_s, 1, 0.05);
  FakeMachine swinging;
  swinging.next_us = [&] { return 100 + 50 * std::sin(swinging.time_s * 60); };
  EXPECT_EQ(swinging.measure({.warmup = 0, .stop = StopRule::window}).record.stopped_by,
            "max_time");
}

TEST(Sampler, TheEntropyRuleWaitsWhileValuesAreNew) {
  FakeMachine few_values;
  few_values.next_us = [&] { return 100 + few_values.calls % 4; };
  const Measurement few = few_values.measure({.stop = StopRule::entropy});
  FakeMachine many_values;
  many_values.next_us = noise(100, 0.1);
  const Measurement many = many_values.measure({.stop = StopRule::entropy});
  EXPECT_EQ(few.record.stopped_by, "entropy");
  EXPECT_EQ(many.record.stopped_by, "entropy");
  EXPECT_GT(many.record.samples, 3 * few.record.samples);
}

TEST(Sampler, TheCommandLineWinsOverTheBenchmark) {
  const Sampling own{.warmup = 1, .iters = 5};
  EXPECT_EQ(merged({.warmup = 9}, own).warmup, 9);
  EXPECT_EQ(merged({.warmup = 9}, own).iters, 5);
  EXPECT_FALSE(merged({.noise_percent = 1}, own).iters);
}

TEST(Statistics, TheIntervalHoldsTheMedianNineteenTimesInTwenty) {
  const auto draw = noise(1, 0.5);
  for (const std::size_t count : {6, 11, 100}) {
    int held = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      std::vector<double> samples(count);
      std::ranges::generate(samples, std::ref(draw));
      const Times times = summarise(samples, 0);
      held += times.ci_low <= 1 && times.ci_high >= 1 ? 1 : 0;
    }
    EXPECT_GE(held, 940) << count;
    EXPECT_LE(held, 996) << count;
  }
  EXPECT_FALSE(summarise({1, 2, 3, 4, 5}, 0).ci_low);
}

}  // namespace
}  // namespace gpubench
