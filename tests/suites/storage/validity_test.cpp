// What no test can run: datasets beyond the memory, and storage that is very slow.
#include "suites/storage/validity.hpp"

#include <gmock/gmock.h>

#include "suites/storage/quick.hpp"
#include "suites/storage/workloads.hpp"

namespace gpubench::storage {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Validity : public testing::Test {
 protected:
  void add_epoch(std::int64_t steps, double cached_share) {
    record.epochs.push_back({.steps = steps,
                             .hosts = {{.samples = steps, .bytes = steps * 1000}},
                             .caches = {{Medium::other, cached_share}}});
  }

  std::vector<std::string> problems() const { return validity_problems(config, record); }

  Config config{"cosmoflow",
                "h100",
                "scaled",
                {{"dataset.record_length", 1000}, {"dataset.num_files_train", 500}}};
  RunRecord record{.accelerators = 1, .dataset_files = 500, .memory_bytes = 1e9};
};

TEST_F(Validity, FiveTimesTheMemoryIsEnoughEvenWhenRoundedDown) {
  add_epoch(500, 0.19);
  record.memory_bytes = 100'100;
  EXPECT_THAT(problems(), IsEmpty());
  record.memory_bytes = 101'000;
  EXPECT_THAT(problems(), ElementsAre(HasSubstr("the page cache served 19%")));
}

TEST_F(Validity, BytesFromTheDeviceOutweighWhatWasCachedAtTheStart) {
  add_epoch(500, 0.4);
  record.epochs[0].hosts[0].device_bytes = 480'000;
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Validity, EveryHostsCacheCounts) {
  add_epoch(500, 0);
  record.epochs[0].hosts.push_back(record.epochs[0].hosts[0]);
  record.epochs[0].caches.push_back({Medium::other, 1});
  EXPECT_THAT(problems(), ElementsAre(HasSubstr("the page cache served 50%")));
}

TEST_F(Validity, EpochsThatWereCutOffCountAsTheyRan) {
  add_epoch(2, 0);
  EXPECT_THAT(problems(), ElementsAre(HasSubstr("the storage was too slow")));
  add_epoch(500, 0);
  EXPECT_THAT(problems(), IsEmpty());
}

TEST(RulesOfV3, NeedEveryLastFileAndEqualHosts) {
  const auto broken = [](std::int64_t files, const RunRecord& record) {
    return broken_rules({"unet3d", "b200", "closed", {{"dataset.num_files_train", files}}}, record);
  };
  RunRecord record{.accelerators = 2, .is_direct = true, .memory_bytes = 256 * 0x1p30};
  EXPECT_THAT(broken(9376, record), IsEmpty());
  EXPECT_THAT(broken(9375, record), ElementsAre(HasSubstr("to 9376")));
  record.accelerators = 3;
  EXPECT_THAT(broken(9376, record), ElementsAre(HasSubstr("to 10500")));
  record.has_equal_hosts = false;
  EXPECT_THAT(broken(10'500, record), ElementsAre(HasSubstr("on each host")));
}

TEST(QuickRun, PlansEnoughStepsForEveryWorkload) {
  for (const Value& model : models) {
    for (const Value& accelerator : accelerators_for(model.text())) {
      for (const char* folder : {".", "s3://bucket"}) {
        const Config config = quick_config(model.text(), accelerator.text(), 1, folder);
        EXPECT_GE(0.9 * quick_epoch_s(config) / config.compute_s, min_valid_steps(config))
            << model.text() << " on " << accelerator.text() << " in " << folder;
      }
    }
  }
}

}  // namespace
}  // namespace gpubench::storage
