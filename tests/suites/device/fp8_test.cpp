#include <gtest/gtest.h>

#include <gpubench/detail/fp8.hpp>

namespace gpubench {
namespace {

TEST(Fp8, EveryValueSurvivesAndOthersRoundToNearestEven) {
  for (int bits = 0; bits < 256; ++bits) {
    const auto value = static_cast<float>(std::bit_cast<Fp8>(static_cast<std::uint8_t>(bits)));
    EXPECT_EQ(std::bit_cast<std::uint8_t>(Fp8(value)), bits);
  }
  for (const auto& [value, rounded] : {std::pair(1.0625F, 1.0F),
                                       {1.1875F, 1.25F},
                                       {1.97F, 2.0F},
                                       {1e9F, 448.0F},
                                       {0.002F, 0x1p-9F}}) {
    EXPECT_EQ(static_cast<float>(Fp8(value)), rounded);
  }
}

}  // namespace
}  // namespace gpubench
