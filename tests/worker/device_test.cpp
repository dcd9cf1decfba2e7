#include <gmock/gmock.h>

#include <gpubench/error.hpp>

#include "src/worker/device/activity.hpp"
#include "src/worker/device/inventory.hpp"

namespace gpubench {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

GpuInventory three_gpus() {
  return {.gpus = {{.index = 0}, {.index = 1}, {.index = 2}}, .present = true};
}

TEST(DeviceChoice, AutoUsesTheHostOnlyWhereThereIsNoCard) {
  const DeviceChoice choice =
      choose_devices("auto", [] { return GpuInventory{.problem = "no driver"}; });
  EXPECT_EQ(choice.devices.front().backend, "host");
  EXPECT_THAT(choice.note, HasSubstr("no driver"));
  const auto unusable = [] { return GpuInventory{.problem = "driver too old", .present = true}; };
  EXPECT_THAT([&] { choose_devices("auto", unusable); },
              ThrowsMessage<MachineError>(HasSubstr("too old")));
}

TEST(DeviceChoice, IndicesKeepTheirOrderAndMustExist) {
  EXPECT_EQ(choose_devices(" 2, 0", three_gpus).devices.front().index, 2);
  EXPECT_THROW(choose_devices("3", three_gpus), MachineError);
  EXPECT_THROW(choose_devices("1,1", three_gpus), UsageError);
  EXPECT_THROW(choose_devices("-1", three_gpus), UsageError);
}

TEST(Activity, OverlapsCountOnceAndGapsNotAtAll) {
  EXPECT_DOUBLE_EQ(
      busy_us({{"c", 9000, 10000}, {"a", 1000, 4000}, {"b", 2000, 5000}, {"d", 2000, 3000}}), 5);
}

TEST(Activity, WorkOnAnotherStreamMustLieBetweenTheBlockerAndTheMarker) {
  const Activity blocker{.name = "blocker", .start_ns = 0, .end_ns = 300'000};
  const Activity marker{.name = "marker", .start_ns = 400'000, .end_ns = 401'000};
  const auto verdict = [&](std::uint64_t start_ns, std::uint64_t end_ns) {
    const Activity other{.name = "_Z1fv", .start_ns = start_ns, .end_ns = end_ns, .stream = 1};
    return find_stray_activity({blocker, other, marker}, blocker).value_or("");
  };
  EXPECT_EQ(verdict(302'000, 398'000), "");
  EXPECT_THAT(verdict(100'000, 101'000), HasSubstr("'f()' runs on another stream, and begins"));
  EXPECT_THAT(verdict(302'000, 403'000), HasSubstr("ends after"));
}

TEST(Activity, TotalsArePerCallAndFactsAreOfTheLargestLaunch) {
  const auto launch = [](std::uint64_t end_ns, std::int64_t blocks) {
    return Activity{.name = "_Z1fv",
                    .end_ns = end_ns,
                    .launch = KernelLaunch{.grid = {blocks, 1, 1}, .registers = 32}};
  };
  ActivityTotals totals;
  totals.add_call({launch(2000, 1), launch(1000, 9)});
  totals.add_call({launch(1000, 1), {"memset", 0, 500}});
  const std::vector<KernelRecord> kernels = totals.per_call();
  ASSERT_EQ(kernels.size(), 2U);
  EXPECT_EQ(kernels[0].name, "f()");
  EXPECT_EQ(kernels[0].launches, 1.5);
  EXPECT_EQ(kernels[0].mean_us, 2);
  EXPECT_EQ(kernels[0].registers, 32);
  EXPECT_EQ(kernels[0].grid.at(0), 9);
  EXPECT_EQ(kernels[1].registers, std::nullopt);
}

TEST(Activity, TheBlockerAndTheMarkerAreNotTheCalls) {
  const Activity blocker{.name = "blocker"};
  const Activity empty{.name = "empty"};
  const Activity other{.name = "other", .stream = 1};
  const std::vector<KernelRecord> kernels =
      records_of_call(without_blocker_and_marker({blocker, empty, empty, other}, blocker));
  ASSERT_EQ(kernels.size(), 2U);
  EXPECT_EQ(kernels[0].launches, 1);
  EXPECT_EQ(kernels[0].mean_us, std::nullopt);
  EXPECT_EQ(kernels[1].name, "other");
  EXPECT_TRUE(without_blocker_and_marker({blocker, empty}, blocker).empty());
}

TEST(Activity, LongNamesAreCutAndStayDistinct) {
  const std::string start(5000, 'k');
  EXPECT_EQ(recorded_name(start + "1").size(), 300U);
  EXPECT_NE(recorded_name(start + "1"), recorded_name(start + "2"));
}

}  // namespace
}  // namespace gpubench
