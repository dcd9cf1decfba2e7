#include <gmock/gmock.h>

#include "src/worker/explain/bottleneck.hpp"
#include "src/worker/explain/count_call.hpp"
#include "src/worker/explain/figures.hpp"

namespace gpubench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A copy of 256 MB that nearly fills DRAM, and then these changes.
CounterValues copy_with(CounterValues changes) {
  changes.insert({{"time_ns", 170e3},
                  {"dram_read", 256e6},
                  {"dram_written", 240e6},
                  {"dram_busy", 89},
                  {"issue_busy", 5},
                  {"tensor_busy", 0},
                  {"sms_busy", 99},
                  {"sm_cycles", 40e6},
                  {"warp_cycles", 1000},
                  {"stall_wait", 100},
                  {"stall_long_scoreboard", 680},
                  {"global_loads", 2e6},
                  {"global_sectors", 8e6},
                  {"local_sectors", 0},
                  {"shared_wavefronts", 0},
                  {"shared_conflicts", 0}});
  return changes;
}

KernelRecord explained_kernel(const CounterValues& changes, double waves = 8,
                              std::int64_t declared_read = 256'000'000) {
  CaseResult result;
  result.counters = figures_of(copy_with(changes), Ranges::each_kernel);
  result.kernels = {{.occupancy_percent = 25,
                     .occupancy_limit = "registers",
                     .waves = waves,
                     .counters = result.counters}};
  explain_kernels({.read = declared_read}, result);
  return result.kernels.front();
}

std::string bottleneck_of(const CounterValues& changes, double waves = 8) {
  return explained_kernel(changes, waves).bottleneck;
}

TEST(Bottleneck, EachFaultAndEachBoundIsNamed) {
  EXPECT_EQ(bottleneck_of({{"dram_busy", 10}}, 0.03), "under_one_wave");
  EXPECT_EQ(bottleneck_of({{"local_sectors", 59e6}, {"dram_read", 900e6}}), "spills");
  EXPECT_EQ(
      bottleneck_of({{"dram_busy", 9}, {"shared_wavefronts", 32e6}, {"shared_conflicts", 31e6}}),
      "bank_conflicts");
  EXPECT_EQ(bottleneck_of({{"global_sectors", 64e6}, {"dram_read", 4096e6}}), "strided_loads");
  EXPECT_EQ(bottleneck_of({{"global_sectors", 64e6}, {"dram_busy", 20}}), "strided_loads");
  EXPECT_EQ(bottleneck_of({{"dram_read", 512e6}}), "rereading");
  EXPECT_EQ(bottleneck_of({}), "dram");
  EXPECT_EQ(bottleneck_of({{"dram_busy", 77}, {"tensor_busy", 90}}), "tensor");
  EXPECT_EQ(bottleneck_of({{"dram_busy", 30}, {"issue_busy", 80}}), "issue");
  EXPECT_EQ(explained_kernel({{"dram_busy", 30}, {"sms_busy", 60}}).explanation,
            "It is bound by latency: DRAM, tensor cores and issue are at most 30% busy; warps wait "
            "68% of their time for loads from global or local memory; occupancy is held to 25% by "
            "registers; SMs have work for only 60% of the time.");
}

TEST(Bottleneck, WhatCostsNothingIsNoFault) {
  EXPECT_EQ(bottleneck_of({}, 0.5), "dram");
  EXPECT_EQ(bottleneck_of({{"dram_busy", 30}}, 0.97), "latency");
  EXPECT_EQ(bottleneck_of({{"local_sectors", 1e4}}), "dram");
  EXPECT_EQ(bottleneck_of({{"dram_busy", 9}, {"shared_wavefronts", 32}, {"shared_conflicts", 31}}),
            "latency");
  EXPECT_EQ(bottleneck_of({{"global_loads", 0.5e6}, {"dram_busy", 30}}), "latency");  // of 16 bytes
  EXPECT_EQ(bottleneck_of({{"global_loads", 0.25e6}}), "dram");
  EXPECT_EQ(bottleneck_of({{"global_loads", 1}, {"global_sectors", 32}, {"dram_busy", 30}}),
            "latency");
  EXPECT_EQ(bottleneck_of({{"dram_busy", 20}, {"tensor_busy", 90}, {"dram_read", 900e6}}),
            "tensor");
  EXPECT_EQ(bottleneck_of({{"dram_written", 0}, {"dram_read", 0}}), "dram");
  EXPECT_EQ(explained_kernel({}, 8, 0).bottleneck, "dram");
  EXPECT_EQ(explained_kernel({{"dram_read", 30e3}}, 8, 4096).bottleneck, "dram");
}

TEST(Bottleneck, RereadingIsLaidOnlyOnKernelsThatReadMuch) {
  const auto reading = [](double bytes) {
    return figures_of(copy_with({{"dram_read", bytes}, {"dram_busy", 9}}), Ranges::each_kernel);
  };
  CaseResult result;
  result.counters = reading(513e6);
  result.kernels = {{.counters = reading(512e6)}, {.counters = reading(1e6)}, {.waves = 0.1}};
  explain_kernels({.read = 256'000'000, .written = 5}, result);
  EXPECT_THAT(result.kernels[0].explanation, HasSubstr("2.0 times the declared bytes"));
  EXPECT_EQ(result.kernels[1].bottleneck, "latency");
  EXPECT_EQ(result.kernels[2].explanation, "");
  EXPECT_EQ(result.counters.at("declared_written").value, 5);
}

TEST(Figures, CountsAddUpAndMeansAreWeightedByTime) {
  const Figures figures = figures_of(
      combined({{{"time_ns", 3000}, {"dram_read", 10}, {"dram_busy", 80}, {"global_loads", 0}},
                {{"time_ns", 1000}, {"dram_read", 5}, {"dram_busy", 40}, {"global_loads", 0}}}),
      Ranges::each_kernel);
  EXPECT_THAT(figures, ElementsAre(testing::Key("dram_busy"), testing::Key("dram_read"),
                                   testing::Key("profiled_time")));
  EXPECT_EQ(figures.at("dram_read").value, 15);
  EXPECT_EQ(figures.at("dram_busy").value, 70);
}

// Each range reads 100 bytes, and a whole call 1000.
struct ScriptedProfiler : Profiler {
  std::vector<std::vector<Activity>> calls;
  std::size_t traces = 0;
  std::vector<Ranges> jobs;

  std::vector<Activity> trace(const std::function<void()>& /*call*/) override {
    return calls[traces++ % calls.size()];
  }

  std::vector<CounterValues> count(const CounterJob& job) override {
    jobs.push_back(job.ranges);
    return {job.count, copy_with({{"dram_read", job.ranges == Ranges::whole_call ? 1000 : 100}})};
  }

  CaseResult counted(std::vector<std::vector<Activity>> script) {
    calls = std::move(script);
    jobs.clear();
    CaseResult result;
    count_call(*this, [] {}, [] {}, result);
    return result;
  }
};

Activity kernel_run(const char* name, std::uint32_t stream = 0, std::uint32_t device = 0) {
  return {.name = name, .device = device, .stream = stream, .launch = KernelLaunch{}};
}

TEST(CountCall, LaunchesOfOneKernelAddUpAndLargeCopiesCountForTheCall) {
  ScriptedProfiler profiler;
  std::vector call{
      kernel_run("one"), {.name = "memset", .bytes = 8}, kernel_run("two"), kernel_run("one")};
  const CaseResult result = profiler.counted({call});
  EXPECT_THAT(profiler.jobs, ElementsAre(Ranges::each_kernel));
  EXPECT_EQ(result.kernels.at(0).counters.at("dram_read").value, 200);
  EXPECT_TRUE(result.kernels.at(1).counters.empty());
  EXPECT_EQ(result.counters.at("dram_read").value, 300);

  call[1].bytes = 1 << 20;
  const CaseResult copying = profiler.counted({call});
  EXPECT_EQ(copying.kernels.at(2).counters.at("dram_read").value, 100);
  EXPECT_EQ(copying.counters.at("dram_read").value, 1000);
  EXPECT_FALSE(copying.counters.contains("dram_busy"));
}

TEST(CountCall, KernelsThatMayWaitForEachOtherNeverRunOneAtATime) {
  ScriptedProfiler profiler;
  Activity in_graph = kernel_run("one");
  in_graph.is_in_graph = true;
  for (const std::vector<Activity>& call : {std::vector{kernel_run("one"), kernel_run("two", 1)},
                                            {in_graph},
                                            std::vector(257, kernel_run("one"))}) {
    EXPECT_THAT(profiler.counted({call}).warnings, ElementsAre(HasSubstr("the whole call")));
    EXPECT_THAT(profiler.jobs, ElementsAre(Ranges::whole_call));
  }
  EXPECT_THAT(profiler.counted({{kernel_run("one"), kernel_run("one", 0, 1)}}).warnings,
              ElementsAre(HasSubstr("several GPUs")));
  EXPECT_THAT(profiler.counted({{kernel_run("one")}, {kernel_run("two")}}).warnings,
              ElementsAre(HasSubstr("the same kernels")));
  EXPECT_THAT(profiler.jobs, ElementsAre());
}

}  // namespace
}  // namespace gpubench
