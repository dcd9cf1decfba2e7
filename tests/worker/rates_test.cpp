#include "src/worker/case/rates.hpp"

#include <gtest/gtest.h>

namespace gpubench {
namespace {

const Ceilings ceilings{{"copy_gb_per_s", 1000},
                        {"read_gb_per_s", 2000},
                        {"write_gb_per_s", 4000},
                        {"f32_tflop_per_s", 10}};

TEST(Rates, MixedTrafficIsHeldAgainstEachOfItsCeilings) {
  // 2 MB copied in 2 µs, and 4 MB more read in 2 µs.
  const Rates rates = rates_of({.read = 5'000'000, .written = 1'000'000}, 8, ceilings);
  EXPECT_DOUBLE_EQ(rates.gb_per_s.value(), 750);
  EXPECT_EQ(rates.ceiling, "read");
  EXPECT_DOUBLE_EQ(rates.ceiling_percent.value(), 50);
}

TEST(Rates, ArithmeticBindsWhereItTakesLonger) {
  const Rates rates = rates_of({.read = 1000, .flops = 50'000'000}, 20, ceilings);
  EXPECT_DOUBLE_EQ(rates.tflop_per_s.value(), 2.5);
  EXPECT_EQ(rates.ceiling, "f32");
  EXPECT_DOUBLE_EQ(rates.ceiling_percent.value(), 25);
}

TEST(Rates, NoShareIsGivenWithoutACeiling) {
  EXPECT_FALSE(rates_of({.read = 1000}, 1, {}).ceiling_percent);
  EXPECT_FALSE(rates_of({.read = 1000, .transferred = 1000}, 1, ceilings).ceiling_percent);
  EXPECT_FALSE(rates_of({.read = 1000}, 0, ceilings).gb_per_s);
}

}  // namespace
}  // namespace gpubench
