#include "suites/primitives/scratch_pool.hpp"

#include <gtest/gtest.h>

namespace gpubench::primitives::suite {
namespace {

TEST(PrimitivesScratchPool, ReusesABlockOnlyAfterItIsFreed) {
  ScratchPool pool(Place{});
  char* const first = pool.allocate(100);
  char* const second = pool.allocate(100);
  EXPECT_NE(first, second);
  *second = 'x';
  pool.deallocate(second, 100);
  EXPECT_NE(pool.allocate(200), second);
  EXPECT_EQ(pool.allocate(100), second);
  EXPECT_EQ(*second, 'x');
}

}  // namespace
}  // namespace gpubench::primitives::suite
