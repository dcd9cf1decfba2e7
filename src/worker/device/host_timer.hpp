// Times a call by the host's clock, between two waits for the device.
#pragma once

#include "src/worker/device/device.hpp"

namespace gpubench {

class HostTimer final : public DeviceTimer {
 public:
  HostTimer(Device& device, TimedWork work) : device_(device), work_(std::move(work)) {}

  double sample_us(std::int64_t number) override;
  double step_us() const override { return 0.001; }

 private:
  Device& device_;
  TimedWork work_;
};

}  // namespace gpubench
