#include "src/worker/sampling/power.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/worker/fakes.hpp"

namespace gpubench {
namespace {

// A card whose clock drops by a fifth while the load, averaged over 50 ms, is above its cap. Its
// sensors say so 100 ms later, and go on saying so for half a second.
class CappedCard : public FakeMachine {
 public:
  explicit CappedCard(double draw) : draw_(draw) {
    next_us = [this] { return work(); };
    reading = [this] {
      const bool shown = time_s > first_capped_s_ + 0.1 && time_s < last_capped_s_ + 0.5;
      return Reading{.temperature_c = 35, .too_hot = false, .power_capped = shown || is_stuck};
    };
  }

  Measurement measure_under(PowerPolicy policy, double heavy_below_us = 0) {
    const auto queue = [this](std::int64_t count) {
      for (; count > 0; --count) {
        time_s += work() / 1e6;
      }
    };
    return take_samples({*this, *this, gate_, [](const Progress&) {}, {}, 2},
                        {policy, monitor_, heavy_below_us, queue, [] {}});
  }

  void sleep(double seconds) override {
    advance(seconds, 0);
    time_s += seconds;
    slept_s += seconds;
  }

  static constexpr double rested_us = 10'000;
  static constexpr double capped_us = 12'500;
  double slept_s = 0;
  bool is_stuck = false;

 private:
  bool is_capped() const { return load_ > 0.7; }

  void advance(double seconds, double draw) {
    load_ = draw + (load_ - draw) * std::exp(-seconds / 0.05);
  }

  double work() {
    const double taken_us = is_capped() ? capped_us : rested_us;
    advance(taken_us / 1e6, draw_);
    if (is_capped()) {
      first_capped_s_ = time_s > last_capped_s_ + 0.5 ? time_s : first_capped_s_;
      last_capped_s_ = time_s;
    }
    return taken_us;
  }

  double draw_;
  double load_ = 0;
  double first_capped_s_ = -9;
  double last_capped_s_ = -9;
  ThermalGate gate_ = gate({});
  PowerMonitor monitor_{gate_, *this, [this] { return is_capped() ? 1600 : 2000; }};
};

TEST(PowerPolicy, BurstGivesTheRestedTimeWhateverCameBefore) {
  CappedCard card(1);
  EXPECT_EQ(card.measure_under(PowerPolicy::burst).times.max, CappedCard::rested_us);
  card.measure_under(PowerPolicy::sustained);
  const Measurement after_load = card.measure_under(PowerPolicy::burst);
  EXPECT_EQ(after_load.times.max, CappedCard::rested_us);
  EXPECT_FALSE(after_load.conditions.power_capped);
}

TEST(PowerPolicy, DeclaredArithmeticIsPacedFromTheStart) {
  CappedCard card(1);
  const Measurement measured = card.measure_under(PowerPolicy::burst, CappedCard::rested_us);
  EXPECT_EQ(card.calls, measured.record.warmup_calls + measured.record.samples);
  EXPECT_EQ(measured.times.max, CappedCard::rested_us);
}

TEST(PowerPolicy, SustainedGivesTheTimeAtTheCap) {
  CappedCard card(1);
  const Measurement measured = card.measure_under(PowerPolicy::sustained);
  EXPECT_EQ(measured.times.median, CappedCard::capped_us);
  EXPECT_TRUE(measured.conditions.power_capped);
  EXPECT_GT(card.time_s, 2);
  EXPECT_LT(card.time_s, 2.5);
}

TEST(PowerPolicy, SustainedSamplesLongerWhileTheTimeSwings) {
  CappedCard card(1);
  card.next_us = [&card, steady = card.next_us] {
    return steady() * (1 + 0.1 * std::sin(8 * card.time_s));
  };
  const Measurement measured = card.measure_under(PowerPolicy::sustained);
  EXPECT_GT(card.time_s, 3);
  EXPECT_LT(card.time_s, 4.5);
  EXPECT_NEAR(measured.times.median, CappedCard::capped_us, 0.01 * CappedCard::capped_us);
}

TEST(PowerPolicy, AKernelBelowTheCapIsGivenNoPause) {
  for (const PowerPolicy policy : {PowerPolicy::burst, PowerPolicy::sustained}) {
    CappedCard card(0.6);
    EXPECT_EQ(card.measure_under(policy).times.median, CappedCard::rested_us);
    EXPECT_EQ(card.slept_s, 0);
    EXPECT_LT(card.time_s, 0.35);
  }
}

TEST(PowerPolicy, IdleTimeCountsAsRest) {
  CappedCard card(1);
  card.measure_under(PowerPolicy::sustained);
  card.sleep(0.6);
  const double start_s = card.time_s;
  card.measure_under(PowerPolicy::burst, CappedCard::rested_us);
  EXPECT_LT(card.time_s - start_s, 0.3);  // twelve paced calls
}

TEST(PowerPolicy, ACardThatAlwaysReportsItsCapIsWaitedForOnce) {
  CappedCard card(0.1);
  card.is_stuck = true;
  card.measure_under(PowerPolicy::burst);
  const double slept_s = card.slept_s;
  card.measure_under(PowerPolicy::burst);
  EXPECT_EQ(card.slept_s, slept_s);
}

TEST(PowerPolicy, TheSustainedTimeIsAMean) {
  const Times times = summarise_by_mean({1, 1, 7, 1, 1, 7, 1, 1, 7, 1, 1, 7, 1, 1, 7, 1, 1, 7});
  EXPECT_EQ(times.median, 3);
  EXPECT_EQ(times.ci_high, 3);
}

}  // namespace
}  // namespace gpubench
