#include "suites/device/spin_check.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace gpubench {
namespace {

TEST(SpinCheck, CatchesASpinThatEndsEarly) {
  constexpr double duration_us = 200'000;  // long, so that a busy machine cannot make up the rest
  const auto spin_of = [](double share) {
    return [share](double us) { std::this_thread::sleep_for(Microseconds(us * share)); };
  };
  EXPECT_EQ(check_spin({}, duration_us, spin_of(1)).wrong, 0);
  EXPECT_EQ(check_spin({}, duration_us, spin_of(0.1)).wrong, 1);
}

}  // namespace
}  // namespace gpubench
