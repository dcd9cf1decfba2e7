// Rules that every verdict obeys, tried on random but seeded cases.
#include "src/analysis/verdict.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace gpubench {
namespace {

CaseResult measured(const std::vector<double>& medians, double margin) {
  CaseResult result{{.backend = "cuda"}};
  result.checked = true;
  for (const double median : medians) {
    result.time_us =
        Times{.median = median, .ci_low = median * (1 - margin), .ci_high = median * (1 + margin)};
    result.attempts.push_back({*result.time_us});
  }
  return result;
}

struct Trial {
  CaseResult base;
  CaseResult next;
  CompareOptions options;

  CaseVerdict judged() const { return judge_case(base, next, options); }
  Verdict verdict() const { return judged().verdict; }
};

// From 2 µs to 3 ms, with changes and noise on either side of the threshold.
Trial random_trial(unsigned seed) {
  std::mt19937 random(seed);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const auto side = [&](double time_us) {
    const double spread = std::pow(10, between(-4, -1));
    std::vector<double> medians(1 + random() % 5);
    std::ranges::generate(medians, [&] { return time_us * (1 + between(-spread, spread)); });
    return measured(medians, spread * between(0, 1));
  };
  const double time_us = std::pow(10, between(0.3, 3.5));
  return {side(time_us),
          side(time_us * between(0.85, 1.15)),
          {.threshold_percent = between(0, 5), .floor_us = between(0, 1), .paired = seed % 4 == 0}};
}

void for_random_trials(const std::function<void(Trial)>& check) {
  for (unsigned seed = 0; seed < 2000 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    check(random_trial(seed));
  }
}

TEST(Verdict, SlowerMeansBeyondNoiseThresholdAndFloor) {
  std::map<Verdict, int> counts;
  for_random_trials([&](const Trial& trial) {
    const CaseVerdict judged = trial.judged();
    const Change& change = judged.change.value();
    const bool is_beyond_all = change.difference_us() > change.margin_us.value() &&
                               change.percent() > trial.options.threshold_percent &&
                               change.difference_us() > trial.options.floor_us;
    EXPECT_EQ(judged.verdict == Verdict::slower, is_beyond_all);
    EXPECT_EQ(judged.verdict == Verdict::unclear, !judged.reason.empty());
    ++counts[judged.verdict];
  });
  for (const Verdict verdict :
       {Verdict::slower, Verdict::faster, Verdict::same, Verdict::unclear}) {
    EXPECT_GT(counts[verdict], 100) << "too few trials are " << name_of(verdict);
  }
}

TEST(Verdict, ACaseEqualsItself) {
  for_random_trials([](Trial trial) {
    trial.next = trial.base;
    EXPECT_EQ(trial.verdict(), Verdict::same);
  });
}

TEST(Verdict, SwappingTheSidesTurnsSlowerIntoNoSlower) {
  for_random_trials([](Trial trial) {
    const Verdict forward = trial.verdict();
    std::swap(trial.base, trial.next);
    EXPECT_FALSE(forward == Verdict::slower && trial.verdict() == Verdict::slower);
  });
}

TEST(Verdict, ALooserToleranceNeverRaisesAnAlarm) {
  for_random_trials([](Trial trial) {
    const bool was_slower = trial.verdict() == Verdict::slower;
    trial.options.threshold_percent += 1;
    *trial.options.floor_us += 0.2;
    EXPECT_TRUE(was_slower || trial.verdict() != Verdict::slower);
  });
}

TEST(Verdict, TheOrderOfIndependentRunsDoesNotMatter) {
  for_random_trials([](Trial trial) {
    trial.options.paired = false;
    const Verdict before = trial.verdict();
    std::ranges::reverse(trial.next.attempts);
    EXPECT_EQ(trial.verdict(), before);
  });
}

TEST(Verdict, ADisturbedSideIsUnclear) {
  for_random_trials([](const Trial& quiet) {
    for (CaseResult Trial::* side : {&Trial::base, &Trial::next}) {
      Trial trial = quiet;
      for (Attempt& attempt : (trial.*side).attempts) {
        attempt.disturbed = true;
      }
      EXPECT_EQ(trial.verdict(), Verdict::unclear);
    }
  });
}

TEST(Verdict, NoTimeExcusesALostCheckOrASkip) {
  for_random_trials([](Trial trial) {
    trial.next.checked = false;
    EXPECT_EQ(trial.verdict(), Verdict::failed);
    trial.next = {.status = Status::skipped};
    EXPECT_EQ(trial.verdict(), Verdict::missing);
  });
}

TEST(Verdict, NoiseOfTheModelsSizeRarelyRaisesAnAlarmEvenWithoutATolerance) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::normal_distribution time_us(100.0, event_noise.deviation_us(100));
  int alarms = 0;
  for (int i = 0; i < 10'000; ++i) {
    const Trial trial{measured({time_us(random)}, 0),
                      measured({time_us(random)}, 0),
                      {.threshold_percent = 0, .floor_us = 0}};
    alarms += trial.verdict() == Verdict::slower ? 1 : 0;
  }
  EXPECT_LE(alarms, 25);  // 10 are expected
}

}  // namespace
}  // namespace gpubench
