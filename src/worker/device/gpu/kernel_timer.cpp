#include "src/worker/device/gpu/kernel_timer.hpp"

#include <algorithm>
#include <utility>

#include <gpubench/error.hpp>

#include "src/worker/device/gpu/activity_trace.hpp"
#include "src/worker/device/gpu/occupancy.hpp"

namespace gpubench::gpu {
namespace {

class KernelTimer final : public DeviceTimer {
 public:
  KernelTimer(Device& device, TimedWork work, double step_us)
      : device_(device), work_(std::move(work)), step_us_(step_us) {}

  double sample_us(std::int64_t number) override {
    work_.prepare(number);
    if (work_.cold) {
      device_.evict();
    }
    device_.wait();
    ActivityTrace::take();
    if (std::exchange(is_first_call_, false)) {
      ActivityTrace::watch_spills();  // it delays the host, whose time this timer leaves out
    }
    work_.call();
    device_.wait();
    std::vector<Activity> activities = ActivityTrace::take();
    if (activities.empty()) {
      throw DeviceError("CUPTI saw no kernel, copy or memset in the call; use --timer events");
    }
    if (std::ranges::find(activities, 0U, &Activity::end_ns) != activities.end()) {
      throw DeviceError("CUPTI had no device memory left for its timestamps; use --timer events");
    }
    if (number == 0) {
      totals_ = {};  // those of the warm-up
    }
    add_occupancy(activities);
    totals_.add_call(activities);
    return busy_us(activities);
  }

  double step_us() const override { return step_us_; }
  std::vector<KernelRecord> kernels() const override { return totals_.per_call(); }

 private:
  ActivityTrace trace_;
  Device& device_;
  TimedWork work_;
  double step_us_;
  ActivityTotals totals_;
  bool is_first_call_ = true;
};

}  // namespace

std::unique_ptr<DeviceTimer> make_kernel_timer(Device& device, const TimedWork& work,
                                               double step_us) {
  try {
    return std::make_unique<KernelTimer>(device, work, step_us);
  } catch (const MachineError& error) {
    throw TimerUnavailable(std::string("--timer kernel: ") + error.what());
  }
}

}  // namespace gpubench::gpu
