// Times one call between two device events.
#pragma once

#include <memory>

#include <gpubench/gpu/runtime.hpp>

#include "src/worker/device/device.hpp"
#include "src/worker/device/gpu/blocker.hpp"

namespace gpubench::gpu {

class EventTimer final : public DeviceTimer {
 public:
  // Without a blocker, the host's launch delay is part of each sample.
  EventTimer(Device& device, Blocker* blocker, TimedWork work, double step_us);

  // Throws BlockerExpired when the blocker keeps giving up.
  double sample_us(std::int64_t number) override;
  double step_us() const override { return step_us_; }

 private:
  using Event = std::shared_ptr<std::remove_pointer_t<GPUBENCH_API(Event_t)>>;

  static Event make_event();
  void prepare(std::int64_t number);
  void queue_call();
  double wait_for_stop();

  Device& device_;
  Blocker* blocker_;
  TimedWork work_;
  double step_us_;
  Event start_ = make_event();
  Event stop_ = make_event();
  std::int64_t prepared_ = 0;
  std::int64_t kept_ = 0;
  std::int64_t expired_ = 0;
};

}  // namespace gpubench::gpu
