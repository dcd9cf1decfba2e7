// The parts of the toolkit that work without a GPU: the occupancy calculator and CUPTI's host API.
#if defined(GPUBENCH_CUDA) && __has_include(<cuda_occupancy.h>)
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <link.h>

#include <filesystem>

#include "src/worker/device/gpu/metric_plan.hpp"
#include "src/worker/device/gpu/occupancy.hpp"
#include "src/worker/device/gpu/range_profiler.hpp"
#include "src/worker/explain/figures.hpp"

namespace gpubench::gpu {
namespace {

cudaDeviceProp h100_properties() {
  cudaDeviceProp h100{};
  h100.major = 9;
  h100.multiProcessorCount = 132;
  h100.warpSize = 32;
  h100.maxThreadsPerBlock = 1024;
  h100.maxThreadsPerMultiProcessor = 2048;
  h100.regsPerBlock = h100.regsPerMultiprocessor = 65536;
  h100.sharedMemPerBlock = 48 << 10;
  h100.sharedMemPerBlockOptin = 227 << 10;
  h100.sharedMemPerMultiprocessor = 228 << 10;
  h100.reservedSharedMemPerBlock = 1 << 10;
  return h100;
}

TEST(Occupancy, NamesTheResourceThatRunsOut) {
  const auto of = [](int threads, int registers, int shared, std::optional<int> carveout = {}) {
    const KernelLaunch launch{{132, 4, 1}, {threads, 1, 1}, {}, registers, 0, shared, carveout};
    const Occupancy occupancy = occupancy_on(h100_properties(), launch).value();
    return std::tuple(occupancy.percent, occupancy.limit, occupancy.waves);
  };
  EXPECT_EQ(of(256, 32, 0), std::tuple(100, "", 0.5));
  EXPECT_EQ(of(256, 128, 0), std::tuple(25, "registers", 2));
  EXPECT_EQ(of(256, 32, 200 << 10), std::tuple(12.5, "shared_memory", 4));
  EXPECT_EQ(of(256, 32, 15 << 10, 14), std::tuple(25, "shared_memory", 2));  // 32 KiB of L1
  EXPECT_EQ(of(32, 32, 0), std::tuple(50, "block_count", 0.125));
  EXPECT_EQ(of(768, 16, 0), std::tuple(75, "block_size", 2));
}

TEST(Occupancy, IsUnknownOnAGpuThatIsNewerThanTheToolkit) {
  cudaDeviceProp future = h100_properties();
  future.major = 99;
  EXPECT_FALSE(occupancy_on(future, {{1, 1, 1}, {32, 1, 1}, {}, 16}));
}

#if defined(GPUBENCH_HAS_RANGE_PROFILER)
TEST(MetricPlan, EachChipHasEveryCounterInAFewPasses) {
  std::vector<std::pair<std::string, std::size_t>> chips{{"TU104", 5}, {"GA100", 4}, {"GH100", 4}};
  if (CUDART_VERSION >= 12080) {
    chips.emplace_back("GB202", 5);  // whose counters of DRAM bytes have other names
  }
  for (const auto& [chip, passes] : chips) {
    MetricPlan plan(chip, {});
    EXPECT_EQ(plan.metrics().size(), hardware_counters().size()) << chip;
    EXPECT_EQ(plan.passes(), passes) << chip;
  }
}

// The loader's own search finds it only where the toolkit's folder is in the system's list.
TEST(MetricPlan, TakesNvperfFromCuptisFolder) {
  const MetricPlan plan("GH100", {});
  const auto folder_of = [](const std::string& name) {
    void* const handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    link_map* loaded = nullptr;
    return handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0
               ? std::filesystem::path(loaded->l_name).parent_path().string()
               : name + " is not loaded";
  };
  EXPECT_EQ(folder_of("libnvperf_host.so"),
            folder_of("libcupti.so." + std::to_string(CUDART_VERSION / 1000)));
}

TEST(MetricPlan, LeavesOutWhatAChipLacks) {
  MetricPlan jetson("GA10B", {});
  EXPECT_EQ(jetson.metrics().size(), hardware_counters().size() - 3);
  EXPECT_THAT(jetson.metrics(), testing::Each(testing::Not(testing::StartsWith("dram"))));
  EXPECT_THROW(MetricPlan("no chip", {}), NoCounters);
}
#endif

}  // namespace
}  // namespace gpubench::gpu
#endif
