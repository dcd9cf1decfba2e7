// Where cases run: one GPU, or the host.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include <gpubench/memory.hpp>

#include "src/model/results.hpp"
#include "src/worker/sampling/instruments.hpp"

namespace gpubench {

struct TimedWork {
  std::function<void(std::int64_t)> prepare;  // untimed; takes the sample's number
  std::function<void()> call;
  bool cold = true;
  std::function<void()> synchronize_ranks{};  // if set, called just before the host's clock starts
};

enum class TimerKind { blocked_events, events, kernel, host };

class DeviceTimer : public Timer {
 public:
  // What the samples were made of, if this timer can tell.
  virtual std::vector<KernelRecord> kernels() const { return {}; }
};

// The body waits on the device, so it cannot be queued behind the blocking kernel.
class BlockerExpired : public std::exception {};

// The body leaves work running that the stop event does not wait for.
class StrayWork : public std::runtime_error {
 public:
  StrayWork()
      : std::runtime_error(
            "work on another stream was still running after the stop event, so it would go "
            "untimed; launch on the stream that measure() passes, make that stream wait for an "
            "event of the other, or use measure_blocking()") {}
};

class Device {
 public:
  virtual ~Device() = default;

  virtual Place place() const = 0;
  virtual Sensors& sensors() = 0;
  virtual std::int64_t eviction_bytes() const = 0;

  // Adds the timer's floor and step and the memory ceilings, unless the record has them already.
  // Throws MachineError if the device lacks that kind of timer.
  virtual void calibrate(DeviceRecord& record, TimerKind kind) = 0;

  // In TFLOP/s; nothing where there is no library to measure it with.
  virtual std::optional<double> measure_flop_ceiling(std::string_view /*type*/) { return {}; }

  // Waits for all work on the device. Throws DeviceError if any of it faulted.
  virtual void wait() = 0;

  // Leaves nothing of the case, and nothing dirty, in the caches.
  virtual void evict() = 0;

  // Some milliseconds of heavy load.
  virtual void heat() {}

  // Every kernel of `work` must have run once already. May throw StrayWork.
  virtual std::unique_ptr<DeviceTimer> make_timer(TimerKind kind, const TimedWork& work) = 0;

  // For profilers: a named range around `action`, and a capture of it.
  virtual void in_range(const std::string& /*name*/, const std::function<void()>& action) {
    action();
  }
  virtual void capture(const std::function<void()>& action) { action(); }
};

}  // namespace gpubench
