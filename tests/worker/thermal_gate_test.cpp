#include <gtest/gtest.h>

#include "tests/worker/fakes.hpp"

namespace gpubench {
namespace {

TEST(ThermalGate, ACoolCardPassesAtOnce) {
  FakeMachine machine;
  const Measurement taken = machine.measure({}, {.mode = ThermalMode::strict});
  EXPECT_LT(machine.time_s, 0.05);
  EXPECT_FALSE(taken.conditions.disturbed());
  EXPECT_EQ(taken.conditions.temperature_c, 35);
}

TEST(ThermalGate, SamplesSpoiledByThrottlingAreRetaken) {
  FakeMachine machine;
  const auto throttles = [&] { return machine.time_s > 0.015 && machine.time_s < 3; };
  machine.reading = [&] { return Reading{.too_hot = throttles()}; };
  machine.next_us = [&] { return throttles() ? 150 : 100; };
  const Measurement taken = machine.measure({.iters = 500});
  EXPECT_GT(taken.record.retaken, 0);
  EXPECT_EQ(taken.samples_us, std::vector<double>(500, 100));
  EXPECT_FALSE(taken.conditions.disturbed());
}

TEST(ThermalGate, EndlessThrottlingIsRecordedAndWaitedForOnce) {
  FakeMachine machine;
  machine.reading = [] { return Reading{.too_hot = true}; };
  ThermalGate gate = machine.gate({.timeout_s = 5});
  for (int repeat = 0; repeat < 3; ++repeat) {
    const Measurement taken = machine.measure(gate);
    EXPECT_TRUE(taken.conditions.gate_missed && taken.conditions.throttled);
    EXPECT_FALSE(taken.warnings.empty());
  }
  EXPECT_NEAR(machine.time_s, 5, 0.3);
}

TEST(ThermalGate, HeatsToTheLeastTemperature) {
  FakeMachine machine;
  machine.reading = [&] { return Reading{.temperature_c = 30 + machine.heatings}; };
  EXPECT_FALSE(machine.measure({}, {.min_temperature_c = 50}).conditions.gate_missed);
  EXPECT_EQ(machine.heatings, 20);
}

TEST(ThermalGate, GivesUpOnACardThatWillNotWarm) {
  FakeMachine machine;
  EXPECT_TRUE(
      machine.measure({}, {.min_temperature_c = 50, .timeout_s = 2}).conditions.gate_missed);
  EXPECT_NEAR(machine.time_s, 2, 0.1);
}

TEST(ThermalGate, WaitsForTheHighestTemperature) {
  FakeMachine machine;
  machine.reading = [&] { return Reading{.temperature_c = 80 - 2 * machine.time_s}; };
  EXPECT_LE(machine.measure({}, {.max_temperature_c = 60}).conditions.temperature_c, 60);
  EXPECT_NEAR(machine.time_s, 10, 0.2);
}

TEST(ThermalGate, APowerCapIsRecordedAndDropsNothing) {
  FakeMachine machine;
  machine.reading = [] { return Reading{.too_hot = false, .power_capped = true}; };
  const Measurement taken = machine.measure();
  EXPECT_TRUE(taken.conditions.power_capped);
  EXPECT_FALSE(taken.conditions.disturbed());
  EXPECT_EQ(taken.record.retaken, 0);
}

TEST(ThermalGate, ANeighbourIsRecorded) {
  FakeMachine machine;
  machine.processes = 2;
  EXPECT_TRUE(machine.measure().conditions.other_process);
}

TEST(ThermalGate, OffNeverWaits) {
  FakeMachine machine;
  machine.reading = [] { return Reading{.too_hot = true}; };
  EXPECT_TRUE(machine.measure({}, {.mode = ThermalMode::off}).conditions.throttled);
  EXPECT_LT(machine.time_s, 0.05);
}

}  // namespace
}  // namespace gpubench
