#include <gtest/gtest.h>
#include <unistd.h>

#include <cstring>

#include "src/worker/device/amd_smi_sensors.hpp"
#include "src/worker/device/versions.hpp"
#include "tests/amd_smi/fake_library.hpp"

namespace gpubench {
namespace {

class AmdSmi : public testing::Test {
 protected:
  AmdSmi() { std::memset(&card, 0xff, sizeof card); }
  ~AmdSmi() override {
    fake_processes().clear();
    fake_growth() = 0;
  }

  static void add_process(int pid, std::uint64_t mebibytes) {
    fake_processes().push_back({.pid = static_cast<std::uint32_t>(pid), .mem = mebibytes << 20});
  }

  amdsmi_gpu_metrics_t& card = fake_metrics();
  const std::unique_ptr<Sensors> sensors = amd_smi_sensors("0001:C1:03.2");
};

TEST_F(AmdSmi, GivesWattsAndJoules) {
  EXPECT_EQ(sensors->power_limit_w(), 750);
  EXPECT_EQ(sensors->energy_j(), 30.5);
}

TEST_F(AmdSmi, CountsOnlyOtherProcessesThatUseTheCard) {
  add_process(getpid(), 0);
  add_process(getpid() + 1, 6);
  EXPECT_EQ(sensors->other_processes(1), 0);
  add_process(getpid() + 2, 0);
  fake_processes().back().memory_usage.vram_mem = 1 << 30;  // all that shows of another user's
  EXPECT_EQ(sensors->other_processes(1), 1);
  EXPECT_EQ(sensors->other_processes(2), 0);
}

TEST_F(AmdSmi, CountsProcessesInAContainerAndBeyondTheListsEnd) {
  add_process(getpid() + 1, 600);
  EXPECT_EQ(sensors->other_processes(1), 0);
  EXPECT_EQ(sensors->other_processes(0), 1);
  fake_processes().resize(1000, fake_processes().front());
  EXPECT_GT(sensors->other_processes(1), 100);
}

TEST_F(AmdSmi, SurvivesALibraryWithLargerStructs) {
  fake_growth() = 1024;
  card.temperature_edge = 41;
  add_process(getpid() + 1, 600);
  EXPECT_EQ(amd_smi_sensors("0001:c1:03.2")->read().temperature_c, 41);
  EXPECT_EQ(sensors->power_limit_w(), 750);
  EXPECT_EQ(known_versions()["driver"], "6.12.12");
  EXPECT_EQ(sensors->other_processes(0), std::nullopt);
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
