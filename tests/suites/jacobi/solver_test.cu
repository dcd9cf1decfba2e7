#include <boost/crc.hpp>
#include <gtest/gtest.h>

#include "src/device/inventory.hpp"
#include "suites/jacobi/reference.hpp"
#include "suites/jacobi/solver.hpp"

namespace gpubench::jacobi {
namespace {

// No kernel stands for the host.
class Jacobi : public testing::TestWithParam<std::optional<Kernel>> {
 protected:
  void SetUp() override {
    if (const GpuInventory inventory = find_gpus(); GetParam() && inventory.gpus.empty()) {
      GTEST_SKIP() << inventory.problem;
    }
  }

  Solution solve(const Start& start) {
    solver_.emplace(place, start.problem, GetParam().value_or(Kernel::plain)).reset(start);
    return solver_->solve();
  }

  const Place place{.on_host = !GetParam()};

 private:
  std::optional<Solver> solver_;
};

TEST_P(Jacobi, GivesTheKnownAnswers) {
  const Solution solution = solve({{37, 29, 101, 1, 1e-8}, false, {}});
  ASSERT_EQ(solution.norms.size(), 101);
  EXPECT_NEAR(solution.norms[0], 1.322876, 1e-5);
  EXPECT_NEAR(solution.norms[1], 0.7231656, 1e-5);
  EXPECT_NEAR(solution.norms[100], 0.009634519, 1e-7);
  boost::crc_32_type crc;
  for (int row = 0; row < 27; ++row) {
    std::array<float, 35> unknowns{};
    copy_and_wait(place, unknowns.data(), solution.field + row * solution.pitch + 1,
                  sizeof unknowns);
    crc.process_bytes(unknowns.data(), sizeof unknowns);
  }
  EXPECT_EQ(crc.checksum(), 0x385ef102);
}

TEST_P(Jacobi, ItsChecksCatchOneBitOfOneCellANormAndACount) {
  const Start start{{131, 40, 17, 1, 0}, true, {{1}, -1, 1}};
  const reference::Expected expected(place, start, [] {});
  Solution solution = solve(start);
  const auto flip_last_bit = [&](std::int64_t row, int x) {
    float* const cell = const_cast<float*>(solution.field) + row * solution.pitch + x;
    std::uint32_t bits = 0;
    copy_and_wait(place, &bits, cell, sizeof bits);
    bits ^= 1;
    copy_and_wait(place, cell, &bits, sizeof bits);
  };
  for (const auto& [row, x] : {std::pair(0, 0), {0, 1}, {20, 64}, {37, 129}, {37, 130}}) {
    ASSERT_EQ(expected.check_rows(solution).wrong, 0);
    flip_last_bit(row, x);
    EXPECT_EQ(expected.check_rows(solution).wrong, 1);
    flip_last_bit(row, x);
  }
  ASSERT_EQ(expected.check_norms(solution).wrong + expected.check_count(solution).wrong, 0);
  solution.norms[13] *= 1 + 2e-5;
  EXPECT_EQ(expected.check_norms(solution).wrong, 1);
  solution.norms.pop_back();
  EXPECT_EQ(expected.check_count(solution).wrong, 1);
}

INSTANTIATE_TEST_SUITE_P(EachKernel, Jacobi,
                         testing::Values(std::nullopt, Kernel::plain, Kernel::streaming,
                                         Kernel::blocked));

}  // namespace
}  // namespace gpubench::jacobi
