#include <gtest/gtest.h>

#include <gpubench/registration.hpp>

namespace gpubench::reopened {
GPUBENCH_STATIC const std::function<int()> first = [] { return 1; };
}  // namespace gpubench::reopened

namespace gpubench::reopened {
GPUBENCH_STATIC const std::function<int()> second = [] { return 2; };

TEST(Registration, LambdasOfAReopenedNamespaceStayApart) {
  EXPECT_EQ(first(), 1);
  EXPECT_EQ(second(), 2);
}
}  // namespace gpubench::reopened
