#include <gtest/gtest.h>

#include <cstring>

#include "src/worker/device/amd_smi_sensors.hpp"
#include "tests/amd_smi/fake_library.hpp"

namespace gpubench {
namespace {

class AmdSmi : public testing::Test {
 protected:
  AmdSmi() { std::memset(&card, 0xff, sizeof card); }

  amdsmi_gpu_metrics_t& card = fake_metrics();
  const std::unique_ptr<Sensors> sensors = amd_smi_sensors("0001:C1:03.2");
};

TEST_F(AmdSmi, GivesWattsJoulesAndProcesses) {
  EXPECT_EQ(sensors->power_limit_w(), 750);
  EXPECT_EQ(sensors->energy_j(), 30.5);
  EXPECT_EQ(sensors->other_processes(1), 1);
}

TEST_F(AmdSmi, ReadsNothingOfAnotherCardOrOfMissingSensors) {
  EXPECT_FALSE(amd_smi_sensors("0000:c1:03.2")->power_limit_w());
  const Reading reading = sensors->read();
  EXPECT_FALSE(reading.temperature_c || reading.clock_mhz || reading.power_w || reading.too_hot);
}

TEST_F(AmdSmi, ReadsACardWithThrottlerBits) {
  card.temperature_edge = 41;
  card.temperature_hotspot = 55;
  card.current_gfxclk = 1700;
  card.average_socket_power = 300;
  card.indep_throttle_status = std::uint64_t{1} << 36 | 1;
  const Reading reading = sensors->read();
  EXPECT_EQ(reading.temperature_c, 41);
  EXPECT_EQ(reading.clock_mhz, 1700);
  EXPECT_EQ(reading.power_w, 300);
  EXPECT_EQ(reading.too_hot, false);
  EXPECT_TRUE(reading.power_capped);
  card.indep_throttle_status = std::uint64_t{1} << 34;
  EXPECT_EQ(sensors->read().too_hot, true);
  EXPECT_FALSE(sensors->read().power_capped);
}

TEST_F(AmdSmi, ReadsACardThatCountsThrottledCycles) {
  card.temperature_hotspot = 55;
  card.current_gfxclks[0] = 2100;
  card.current_socket_power = 700;
  card.ppt_residency_acc = 1000;
  card.hbm_thm_residency_acc = 1000;
  const Reading reading = sensors->read();
  EXPECT_EQ(reading.temperature_c, 55);
  EXPECT_EQ(reading.clock_mhz, 2100);
  EXPECT_EQ(reading.power_w, 700);
  EXPECT_EQ(reading.too_hot, false);
  ++card.hbm_thm_residency_acc;
  EXPECT_EQ(sensors->read().too_hot, true);
  EXPECT_EQ(sensors->read().too_hot, false);
  ++card.ppt_residency_acc;
  EXPECT_TRUE(sensors->read().power_capped);
}

}  // namespace
}  // namespace gpubench
