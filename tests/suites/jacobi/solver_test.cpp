#include "suites/jacobi/solver.hpp"

#include <boost/crc.hpp>
#include <gtest/gtest.h>

#include "src/worker/device/inventory.hpp"

namespace gpubench::jacobi {
namespace {

class Jacobi : public testing::TestWithParam<std::tuple<bool, Kernel, int>> {
 protected:
  void SetUp() override {
    if (const GpuInventory inventory = find_gpus(); !place.on_host && inventory.gpus.empty()) {
      GTEST_SKIP() << inventory.problem;
    }
  }

  const Solver& solve(const InitialField& initial) {
    const auto& [on_host, kernel, ranks] = GetParam();
    solver_.emplace(jacobi::Setup{
        .problem = initial.problem,
        .kernel = kernel,
        .variant = variant_named(ranks == 1 ? "single_gpu" : "multi_threaded_copy_overlap"),
        .ranks = ranks,
        .placement = {.gpus = on_host ? std::vector<int>{} : std::vector{0}}});
    solver_->reset(initial);
    solver_->solve();
    return *solver_;
  }

  float* cell(int row, int x) const {
    for (const Subdomain& local : solver_->ring().subdomains) {
      if (row < local.all().end) {
        return local.row(solver_->final_grid(), row) + x;
      }
      row -= local.all().end;
    }
    return nullptr;
  }

  const Place place{.on_host = std::get<0>(GetParam())};

 private:
  std::optional<Solver> solver_;
};

TEST_P(Jacobi, GivesTheKnownAnswers) {
  const std::vector<double> norms = solve({{37, 29, 101, 1, 1e-8}, false, {}}).norms();
  ASSERT_EQ(norms.size(), 101);
  EXPECT_NEAR(norms[0], 1.322876, 1e-5);
  EXPECT_NEAR(norms[1], 0.7231656, 1e-5);
  EXPECT_NEAR(norms[100], 0.009634519, 1e-7);
  boost::crc_32_type crc;
  for (int row = 0; row < 27; ++row) {
    std::array<float, 35> unknowns{};
    copy_and_wait(place, unknowns.data(), cell(row, 1), sizeof unknowns);
    crc.process_bytes(unknowns.data(), sizeof unknowns);
  }
  EXPECT_EQ(crc.checksum(), 0x385ef102);
}

TEST_P(Jacobi, ItsChecksCatchOneBitOfOneCellANormAndACount) {
  const InitialField initial{{131, 40, 17, 1, 0}, true, {{1}, -1, 1}};
  const Solution expected = reference_solution(place, initial, [] {});
  const Solver& solver = solve(initial);
  const auto flip_last_bit = [&](int row, int x) {
    std::uint32_t bits = 0;
    copy_and_wait(place, &bits, cell(row, x), sizeof bits);
    bits ^= 1;
    copy_and_wait(place, cell(row, x), &bits, sizeof bits);
  };
  for (const auto& [row, x] : {std::pair(0, 0), {0, 1}, {11, 64}, {12, 64}, {37, 129}, {37, 130}}) {
    ASSERT_EQ(compare_rows(solver.solution(), expected).wrong, 0);
    flip_last_bit(row, x);
    EXPECT_EQ(compare_rows(solver.solution(), expected).wrong, 1);
    flip_last_bit(row, x);
  }
  Solution got = solver.solution();
  ASSERT_EQ(compare_norms(got, expected).wrong + compare_counts(got, expected).wrong, 0);
  got.norms[13] *= 1 + 2e-5;
  EXPECT_EQ(compare_norms(got, expected).wrong, 1);
  got.norms.pop_back();
  got.row_hashes.pop_back();
  EXPECT_EQ(compare_counts(got, expected).wrong, 2);
}

INSTANTIATE_TEST_SUITE_P(EachPlaceKernelAndSplit, Jacobi,
                         testing::Combine(testing::Bool(),
                                          testing::Values(Kernel::plain, Kernel::streaming,
                                                          Kernel::blocked),
                                          testing::Values(1, 3)));

TEST(JacobiLayout, GivesTheLastRanksTheExtraRowsAndHalosThatFitTwice) {
  const Layout layout({8, 101, 1, 1, 0}, Kernel::blocked, 4);
  EXPECT_EQ((std::array{layout.rows(0), layout.rows(1), layout.rows(2), layout.rows(3)}),
            (std::array{24, 25, 25, 25}));
  EXPECT_EQ(layout.first_row(3), 74);
  EXPECT_EQ(layout.halo(), 12);
  EXPECT_EQ(Layout({8, 97, 1, 1, 0}, Kernel::blocked, 4).halo(), 4);
  EXPECT_EQ(Layout({8, 33, 1, 1, 0}, Kernel::blocked, 4).halo(), 1);
}

TEST(JacobiSolver, RunsAtMostTwoPassesBeyondTheLastIteration) {
  static int sweeps = 0;
  Variant counting = variant_named("single_gpu");
  counting.transport = [](const Ring& ring) -> Transport {
    return [pass = single_gpu(ring)](const Subdomain& local, const Step& step) {
      sweeps += step.depth;
      pass(local, step);
    };
  };
  const Problem problem{67, 60, 5000, 1, 1e-3};
  Solver solver({.problem = problem, .kernel = Kernel::blocked, .variant = counting});
  solver.reset({problem, false, {}});
  solver.solve();
  const auto iterations = std::ssize(solver.norms());
  ASSERT_GT(iterations, 3 * counting.norms.batch);
  ASSERT_LT(iterations, problem.max_iterations);
  EXPECT_LE(sweeps, iterations + std::int64_t{2} * deepest_pass);
}

TEST(JacobiThreadPool, AThreadThatFailsLeavesNoneWaiting) {
  ThreadPool pool(3);
  const auto fail_one = [&](int thread) {
    pool.barrier();
    if (thread == 2) {
      throw std::runtime_error("on purpose");
    }
    pool.barrier();
  };
  EXPECT_THROW(pool.run(fail_one), std::runtime_error);
  std::atomic<int> arrived = 0;
  pool.run([&](int /*thread*/) {
    ++arrived;
    pool.barrier();
    EXPECT_EQ(arrived, 3);
  });
}

TEST(JacobiPinning, ReadsLinuxsListsOfCpus) {
  EXPECT_EQ(cpus_in_list("0-2,8,10-11"), (std::vector{0, 1, 2, 8, 10, 11}));
  EXPECT_TRUE(cpus_in_list("").empty());
}

}  // namespace
}  // namespace gpubench::jacobi
