// Four cards behind a scripted HIP runtime, whose functions here take the place of the library's.
#include "src/worker/device/inventory.hpp"

#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <set>

namespace {

struct Card {
  const char* id;
  const char* address;
};

// Two without an id, and two partitions of one card. AMD SMI's stand-in knows only the last.
constexpr std::array cards{Card{"XX", "0000:05:00.0"}, Card{"XX", "0000:26:00.0"},
                           Card{"5e1f00d2c3b4a697", "0001:C1:03.1"},
                           Card{"5e1f00d2c3b4a697", "0001:C1:03.2"}};

std::string scratch_setting_at_start;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
hipError_t hipGetDeviceCount(int* count) {
  const char* const setting = std::getenv("HSA_NO_SCRATCH_RECLAIM");
  scratch_setting_at_start = setting == nullptr ? "" : setting;
  *count = cards.size();
  return hipSuccess;
}

hipError_t hipDriverGetVersion(int* version) {
  *version = HIP_VERSION;
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int index) {
  std::memcpy(properties->uuid.bytes, cards.at(index).id, std::strlen(cards.at(index).id));
  return hipSuccess;
}

hipError_t hipDeviceGetPCIBusId(char* text, int size, int index) {
  std::strncpy(text, cards.at(index).address, size);
  return hipSuccess;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace gpubench {
namespace {

TEST(HipCards, DifferEvenIfTheirIdsDoNot) {
  std::array<char, 256> machine{};
  gethostname(machine.data(), machine.size());
  const std::vector<DeviceRecord> gpus = find_gpus().gpus;
  ASSERT_EQ(gpus.size(), cards.size());
  EXPECT_EQ(gpus[0].uuid, "GPU-" + std::string(machine.data()) + "@0000:05:00.0");
  EXPECT_EQ(gpus[3].uuid, "GPU-5e1f00d2c3b4a697@0001:c1:03.2");
  EXPECT_EQ((std::set{gpus[0].uuid, gpus[1].uuid, gpus[2].uuid, gpus[3].uuid}.size()), 4U);
}

TEST(HipCards, FindTheirSensorsByPciAddress) {
  const std::vector<DeviceRecord> gpus = find_gpus().gpus;
  EXPECT_FALSE(sensors_of(gpus.at(2))->power_limit_w());
  EXPECT_EQ(sensors_of(gpus.at(3))->power_limit_w(), 750);
}

TEST(HipRuntime, StartsWithTheSettingThatRcclNeeds) {
  find_gpus();
  EXPECT_NE(scratch_setting_at_start, "");
}

}  // namespace
}  // namespace gpubench
