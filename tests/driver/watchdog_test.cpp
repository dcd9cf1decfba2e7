#include "src/driver/watchdog.hpp"

#include <gtest/gtest.h>

namespace gpubench {
namespace {

// Gives it report(second) once a second. Returns when it ends the case, or 0 after an hour.
int second_of_timeout(std::optional<double> case_timeout_s, const auto& report) {
  Watchdog watchdog(case_timeout_s, 0);
  for (int second = 0; second < 3600; ++second) {
    try {
      watchdog.watch(report(second), second);
    } catch (const TimedOut&) {
      return second;
    }
  }
  return 0;
}

TEST(Watchdog, AllowsSilenceForTwoMinutesAndProgressForEver) {
  EXPECT_EQ(second_of_timeout({}, [](int) { return std::nullopt; }), 121);
  EXPECT_EQ(second_of_timeout({}, [](int) { return Progress{}; }), 0);
}

TEST(Watchdog, StartingOrEndingACompilerIsNoProgress) {
  const auto compiling_for = [](int seconds_in_100) {
    return second_of_timeout({}, [=](int second) {
      return Progress{.may_compile = second % 100 < seconds_in_100, .is_same_step = true};
    });
  };
  EXPECT_EQ(compiling_for(50), 271);   // 120 s outside the compiler
  EXPECT_EQ(compiling_for(99), 1819);  // 30 minutes in it
}

TEST(Watchdog, TheCaseTimeoutCountsFromTheSetUpAndNotAtTheThermalGate) {
  const auto report = [](int second) {
    const Phase later = second < 31 ? Phase::cooling : Phase::sampling;
    return Progress{.phase = second < 10    ? Phase::starting
                             : second == 10 ? Phase::setting_up
                                            : later};
  };
  EXPECT_EQ(second_of_timeout(5, report), 36);
}

}  // namespace
}  // namespace gpubench
