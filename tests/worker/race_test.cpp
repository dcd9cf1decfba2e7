#include "src/worker/sampling/race.hpp"

#include <gtest/gtest.h>

#include "tests/worker/fakes.hpp"

namespace gpubench {
namespace {

std::int64_t calls_in_race(const std::vector<double>& times_us, double cutoff_us) {
  FakeMachine machine;
  machine.next_us = [&] { return times_us[machine.calls % times_us.size()]; };
  ThermalGate gate = machine.gate({});
  race({machine, machine, gate, [](const Progress&) {}, {.iters = 1000}, 2}, cutoff_us);
  return machine.calls;
}

TEST(Race, DropsACallThatIsBehindAfterThreeSamples) {
  EXPECT_EQ(calls_in_race({100}, 99), 1 + 3);
}

TEST(Race, KeepsACallWithOneSampleWithinTheCutoff) {
  EXPECT_EQ(calls_in_race({100, 200, 200, 100}, 101), 1 + 3 + 16);
}

TEST(Race, TakesNoMoreSamplesOfALongCall) {
  EXPECT_EQ(calls_in_race({1e6}, 2e6), 1 + 3);
}

}  // namespace
}  // namespace gpubench
