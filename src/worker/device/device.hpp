// Where cases run: one GPU, or the host.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include <gpubench/error.hpp>
#include <gpubench/memory.hpp>

#include "src/model/results.hpp"
#include "src/worker/device/profiler.hpp"
#include "src/worker/sampling/instruments.hpp"

namespace gpubench {

struct TimedWork {
  std::function<void(std::int64_t)> prepare;  // untimed; takes the sample's number
  std::function<void()> call;
  bool cold = true;
  std::function<void()> synchronize_ranks{};  // if set, called just before the host's clock starts
  double queueing_us = 0;                     // the host's time for one call
  // A turn is the index of an input that the body rotates through. A timer that makes many calls in
  // one sample selects it for each.
  std::function<void(std::int64_t)> select_turn = [](std::int64_t) {};
  std::int64_t turns = 1;
  bool has_host_copy = false;  // once an audit has seen one
};

// What an untimed call has shown of itself.
struct CallFacts {
  std::optional<std::int64_t> launches{};  // nothing where the GPU's work cannot be traced
  bool waits_for_device = false;
  bool has_host_copy = false;
  std::vector<KernelRecord> kernels{};
};

// To find spills takes a callback on each launch, so only the audit after the samples has one.
enum class Audit { before_timing, after_timing };

enum class TimerKind { blocked_events, events, kernel, host, graph };

class DeviceTimer : public Timer {
 public:
  // What the samples were made of, if this timer can tell.
  virtual std::vector<KernelRecord> kernels() const { return {}; }
};

// The body waits on the device, so it cannot be queued behind the blocking kernel.
class BlockerExpired : public std::exception {};

// Some of the call's work runs outside the two events.
class StrayWork : public std::runtime_error {
 public:
  explicit StrayWork(const std::string& evidence)
      : std::runtime_error(
            evidence +
            ", so it would go untimed; launch on the stream that measure() passes, or fork and "
            "join: make the other stream wait for an event of that one, and that one for an event "
            "after the other's work; or use measure_blocking()") {}
};

// The device has no such timer, or cannot use it now.
class TimerUnavailable : public MachineError {
 public:
  using MachineError::MachineError;
};

// The chosen timer would give this body a false time. Its case is skipped.
class TimerRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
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

  // In TFLOP/s; nothing where there is no library to measure it with. `time_us` samples a call.
  using WorkTimer = std::function<double(const TimedWork&)>;
  virtual std::optional<double> measure_flop_ceiling(std::string_view /*type*/,
                                                     const WorkTimer& /*time_us*/) {
    return {};
  }

  // Waits for all work on the device. Throws DeviceError if any of it faulted.
  virtual void wait() = 0;

  // Leaves nothing of the case, and nothing dirty, in the caches.
  virtual void evict() = 0;

  // Some milliseconds of heavy load.
  virtual void heat() {}

  // The core's clock at this moment. The sensors' reading may be 100 ms old.
  virtual std::optional<double> measure_clock_mhz() { return {}; }

  // Undoes what a body has set for the whole stream or context, such as a persisting window.
  virtual void end_case() {}

  // For these two, every kernel of `work` must have run once already. The first makes a few calls,
  // each prepared as the sample of this number, and throws StrayWork if events would miss some of
  // their work.
  virtual CallFacts audit_streams(const TimedWork& /*work*/, std::int64_t /*number*/,
                                  Audit /*when*/) {
    return {};
  }
  virtual std::unique_ptr<DeviceTimer> make_timer(TimerKind kind, const TimedWork& work) = 0;

  // Null on the host.
  virtual std::unique_ptr<Profiler> make_profiler() { return nullptr; }

  // Keeps the stream busy for this long.
  virtual void queue_delay(double /*microseconds*/) {}

  // For profilers: a named range around `action`, and a capture of it.
  virtual void in_range(const std::string& /*name*/, const std::function<void()>& action) {
    action();
  }
  virtual void capture(const std::function<void()>& action) { action(); }
};

}  // namespace gpubench
