// The calls that facts and counters make to CUPTI, against a stand-in for it.
#include <gtest/gtest.h>

#include <algorithm>

#include "src/worker/device/gpu/activity_trace.hpp"
#include "src/worker/device/gpu/gpu_profiler.hpp"
#include "src/worker/device/gpu/range_profiler.hpp"
#include "src/worker/explain/count_call.hpp"
#include "tests/cupti/fake_library.hpp"

namespace gpubench::gpu {
namespace {

class Cupti : public testing::Test {
  void SetUp() override { fake_cupti = {}; }

  // Whatever has happened, nothing is left that would slow a timed call.
  void TearDown() override {
    EXPECT_FALSE(fake_cupti.is_subscribed);
    EXPECT_TRUE(fake_cupti.callbacks.empty());
    const auto calls_of = [](const char* name) {
      return std::ranges::count(fake_cupti.calls, name);
    };
    if (fake_cupti.failing != "cuptiRangeProfilerEnable") {
      EXPECT_EQ(calls_of("Enable"), calls_of("Disable"));
    }
    release_counters();
    EXPECT_EQ(fake_cupti.initializations, 0);
    EXPECT_EQ(fake_cupti.host_objects, 0);
  }
};

void launch_two() {
  fake_launch("_Z1fv", fake_function, 100);
  fake_launch("_Z1gv", fake_kernel, 20);
}

CaseResult explained(const std::function<void()>& call = launch_two) {
  CaseResult result;
  count_call(*make_gpu_profiler(), [] {}, call, result);
  return result;
}

std::string profiler_calls() {
  std::string text;
  for (const std::string& call : fake_cupti.calls) {
    text += call + " ";
  }
  return text;
}

TEST_F(Cupti, LaunchesCallBackOnlyWhileSpillsAreWatched) {
  const ActivityTrace trace;
  launch_two();
  EXPECT_TRUE(fake_cupti.callbacks.empty());
  EXPECT_EQ(ActivityTrace::take().at(0).launch->spill_bytes, std::nullopt);
  ActivityTrace::watch_spills();
  launch_two();
  ActivityTrace::take();
  EXPECT_TRUE(fake_cupti.callbacks.empty());
  launch_two();
  const std::vector<KernelRecord> kernels = records_of_call(ActivityTrace::take());
  ASSERT_EQ(kernels.size(), 2U);
  EXPECT_EQ(kernels[0].name, "f()");
  EXPECT_EQ(kernels[0].spill_bytes, 16);
  EXPECT_EQ(kernels[1].spill_bytes, 344);
  EXPECT_EQ(kernels[1].grid, (std::vector<std::int64_t>{132, 2, 1}));
  EXPECT_EQ(kernels[1].registers, 40);
  EXPECT_EQ(kernels[1].shared_bytes, 1024);
}

TEST_F(Cupti, AHandleThatMayHaveGoneOrIsRefusedLosesOnlyTheSpills) {
  const CaseResult result = explained([] {
    fake_launch("_Z1fv", fake_function);
    fake_unload();
    fake_launch("_Z1gv", nullptr);
    fake_launch("_Z1hv", fake_kernel);
  });
  ASSERT_EQ(result.kernels.size(), 3U);
  EXPECT_EQ(result.kernels[0].spill_bytes, std::nullopt);
  EXPECT_EQ(result.kernels[1].spill_bytes, std::nullopt);
  EXPECT_EQ(result.kernels[1].registers, 40);
  EXPECT_EQ(result.kernels[2].spill_bytes, 344);
}

// The runtime cannot start on the stand-in for the driver, so the GPU's properties are unknown too.
TEST_F(Cupti, WithoutCallbacksOrPropertiesTheOtherFactsRemain) {
  fake_cupti.failing = "cuptiEnableCallback";
  const KernelRecord kernel = explained().kernels.at(0);
  EXPECT_EQ(kernel.spill_bytes, std::nullopt);
  EXPECT_EQ(kernel.occupancy_percent, std::nullopt);
  EXPECT_EQ(kernel.registers, 40);
}

TEST_F(Cupti, EachPassIsPreparedOutsideTheProfiler) {
  const auto note = [](const char* what) {
    return [what] { fake_cupti.calls.emplace_back(what); };
  };
  EXPECT_EQ(read_counters({Ranges::whole_call, 1, note("prepare"), note("call")})[0]["dram_read"],
            7);
  EXPECT_EQ(profiler_calls(),
            "Enable GetCounterDataSize CounterDataImageInitialize SetConfig "
            "prepare Start PushRange call PopRange Stop prepare Start PushRange call PopRange Stop "
            "DecodeData GetCounterDataInfo Disable ");
}

TEST_F(Cupti, EachKernelGetsItsRangeAndTheSetUpServesLaterCases) {
  explained();
  const CaseResult result = explained();
  EXPECT_EQ(fake_cupti.initializations, 1);
  EXPECT_TRUE(result.warnings.empty());
  EXPECT_EQ(result.kernels.at(0).counters.at("dram_read").value, 100);
  EXPECT_EQ(result.kernels.at(1).counters.at("dram_read").value, 20);
  EXPECT_EQ(result.counters.at("dram_read").value, 120);
}

TEST_F(Cupti, ACallThatThrowsLeavesTheProfilerOff) {
  const auto fail = [] { throw std::logic_error("the body's"); };
  EXPECT_THROW(read_counters({Ranges::whole_call, 1, [] {}, fail}), std::logic_error);
  EXPECT_TRUE(profiler_calls().ends_with("Start PushRange PopRange Stop Disable "));
  EXPECT_THROW(explained(fail), std::logic_error);
}

TEST_F(Cupti, AnExtraKernelOrEndlessPassesGiveNoCounters) {
  EXPECT_THROW(read_counters({Ranges::each_kernel, 1, [] {}, launch_two}), NoCounters);
  fake_cupti.passes = -1;
  EXPECT_THROW(read_counters({Ranges::each_kernel, 2, [] {}, launch_two}), NoCounters);
}

TEST_F(Cupti, UnderAnotherSubscriberTheProfilerIsLeftAlone) {
  fake_cupti = {.failing = "cuptiSubscribe", .status = 39};
  EXPECT_NE(explained().warnings.at(0).find("outside any profiler"), std::string::npos);
  EXPECT_EQ(profiler_calls(), "");
}

struct Refusal {
  const char* function;
  int status;
  const char* advice;
};

class CuptiRefusal : public Cupti, public testing::WithParamInterface<Refusal> {};

TEST_P(CuptiRefusal, LeavesTheFactsAndOneLine) {
  fake_cupti = {.failing = GetParam().function, .status = GetParam().status};
  const CaseResult result = explained();
  EXPECT_EQ(result.kernels.at(1).spill_bytes, 344);
  EXPECT_TRUE(result.counters.empty() && result.kernels[0].counters.empty());
  ASSERT_EQ(result.warnings.size(), 1U);
  EXPECT_NE(result.warnings[0].find(GetParam().advice), std::string::npos) << result.warnings[0];
}

constexpr Refusal refusals[]{{"cuptiProfilerInitialize", 35, "RestrictProfilingToAdminUsers=0"},
                             {"cuptiProfilerInitialize", 15, "libnvperf_host.so"},
                             {"cuptiProfilerGetCounterAvailability", 35, "run as root"},
                             {"cuptiProfilerGetCounterAvailability", 999, "DCGM"},
                             {"vGpu", 0, "hypervisor"},
                             {"cuptiProfilerHostConfigAddMetrics", 1, "another profiler"},
                             {"cuptiRangeProfilerEnable", 40, "hypervisor"},
                             {"cuptiRangeProfilerSetConfig", 26, "another profiler"},
                             {"cuptiRangeProfilerStart", 999, "cuptiRangeProfilerStart failed"},
                             {"cuptiRangeProfilerStop", 999, "status 999"},
                             {"cuptiRangeProfilerDecodeData", 999, "status 999"},
                             {"cuptiProfilerHostEvaluateToGpuValues", 999, "status 999"}};
INSTANTIATE_TEST_SUITE_P(At, CuptiRefusal, testing::ValuesIn(refusals));

}  // namespace
}  // namespace gpubench::gpu
