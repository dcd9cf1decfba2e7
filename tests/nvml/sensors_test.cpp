#include <gtest/gtest.h>

#include "src/worker/device/nvml_sensors.hpp"
#include "tests/nvml/fake_library.hpp"

namespace gpubench {
namespace {

// The lists before this process opens the device, and after.
std::optional<int> others(const FakeNvml& before, const FakeNvml& after,
                          const char* uuid = "GPU-card") {
  fake_nvml = before;
  const auto sensors = nvml_sensors(uuid);
  fake_nvml = after;
  return sensors->other_processes(1);
}

TEST(Nvml, OtherProcessesAreCountedWhateverTheirIds) {
  EXPECT_EQ(others({}, {.on_card = {900'001}}), 0);
  EXPECT_EQ(others({.on_card = {900'002}}, {.on_card = {900'001, 900'002}}), 1);
  EXPECT_EQ(others({.on_card = {0}}, {.on_card = {0, 0}}), 1);
}

TEST(Nvml, AListThatLeavesThisProcessOutStillShowsAnother) {
  EXPECT_EQ(others({.on_card = {900'002}}, {.on_card = {900'002}}), 1);
  EXPECT_EQ(others({}, {}), 0);
}

TEST(Nvml, AProcessThatHadOpenedTheCardIsNoOtherProcess) {
  fake_nvml = {.on_card = {900'001}};
  EXPECT_EQ(nvml_sensors("GPU-card", true)->other_processes(1), 0);
  fake_nvml = {.on_card = {900'001, 900'002}};
  EXPECT_EQ(nvml_sensors("GPU-card", true)->other_processes(1), 1);
}

TEST(Nvml, TheMpsServerIsNoOtherProcessButItsClientsAre) {
  const FakeNvml idle_server{.on_card = {900'009}};
  EXPECT_EQ(others(idle_server, {.on_card = {900'009}, .mps_clients = {900'001}}), 0);
  EXPECT_EQ(others(idle_server, {.on_card = {900'001, 900'009}, .mps_clients = {900'001}}), 0);
  EXPECT_EQ(others(idle_server, {.on_card = {900'009}, .mps_clients = {900'001, 900'002}}), 1);
}

TEST(Nvml, ASliceHasItsParentsSensorsAndItsOwnProcesses) {
  const FakeNvml busy{.is_sliced = true, .on_card = {900'001, 900'002}, .on_slice = {900'001}};
  EXPECT_EQ(others({.is_sliced = true}, busy, "GPU-slice"), 0);
  EXPECT_EQ(others({.is_sliced = true}, busy, "GPU-card"), std::nullopt);
  EXPECT_EQ(nvml_sensors("GPU-slice")->read().temperature_c, 41);
}

}  // namespace
}  // namespace gpubench
