#include "src/worker/device/gpu/event_timer.hpp"

#include <algorithm>

namespace gpubench::gpu {
namespace {

constexpr double min_timeout_us = 3000;
constexpr double max_timeout_us = 200'000;
constexpr int max_expiries_in_a_row = 3;

double host_us(const auto& action) {
  const double start_s = system_clock().now_s();
  action();
  return (system_clock().now_s() - start_s) * 1e6;
}

}  // namespace

EventTimer::EventTimer(Device& device, Blocker* blocker, TimedWork work, double step_us)
    : device_(device), blocker_(blocker), work_(std::move(work)), step_us_(step_us) {}

EventTimer::Event EventTimer::make_event() {
#if defined(GPUBENCH_HIP)
  constexpr unsigned flags = hipEventDisableSystemFence;  // the fence would flush caches
#else
  constexpr unsigned flags = cudaEventDefault;
#endif
  GPUBENCH_API(Event_t) event = nullptr;
  check(GPUBENCH_API(EventCreateWithFlags)(&event, flags), "creating an event");
  return {event, [](auto* held) { static_cast<void>(GPUBENCH_API(EventDestroy)(held)); }};
}

void EventTimer::prepare(std::int64_t number) {
  work_.prepare(number);
  if (work_.cold) {
    device_.evict();
  }
}

void EventTimer::queue_call() {
  check(GPUBENCH_API(EventRecord)(start_.get(), device_.place().stream), "recording an event");
  work_.call();
  check(GPUBENCH_API(EventRecord)(stop_.get(), device_.place().stream), "recording an event");
}

double EventTimer::wait_for_stop() {
  check(GPUBENCH_API(EventSynchronize)(stop_.get()), "running the benchmark's work");
  float milliseconds = 0;
  check(GPUBENCH_API(EventElapsedTime)(&milliseconds, start_.get(), stop_.get()),
        "reading the events");
  return double{milliseconds} * 1000;
}

// The runtime cannot say whether a device is busy. So this times a wait for the whole device, after
// the stop event has passed. A busy host can slow one such wait, but hardly several in a row.
void EventTimer::check_for_stray_work() {
  constexpr int tries = 7;
  // HIP's first wait for a stream sends a fence through it.
  constexpr double slack_us = built_backend == Backend::hip ? 100 : 5;
  const auto wait_us = [&] { return host_us([&] { device_.wait(); }); };
  for (int attempt = 0; attempt < tries; ++attempt) {
    work_.prepare(0);
    device_.wait();
    queueing_us_ = host_us([&] { queue_call(); });
    check(GPUBENCH_API(StreamSynchronize)(device_.place().stream), "running the benchmark's work");
    const double leftover_us = wait_us();
    if (leftover_us <= 2 * wait_us() + slack_us) {
      return;
    }
  }
  throw StrayWork();
}

double EventTimer::sample_us(std::int64_t number) {
  if (blocker_ == nullptr) {
    prepare(number);
    queue_call();
    return wait_for_stop();
  }
  double timeout_us = min_timeout_us + 2 * queueing_us_;
  for (int attempt = 0; attempt < max_expiries_in_a_row; ++attempt, timeout_us *= 2) {
    prepare(number);
    {
      const Blocker::Hold hold = blocker_->hold(std::min(timeout_us, max_timeout_us));
      queue_call();
    }
    const double time_us = wait_for_stop();
    if (!blocker_->expired()) {
      ++kept_;
      return time_us;
    }
    // A body that waits on only some of its calls must not be timed by the others alone.
    if (++expired_ > std::int64_t{2} * max_expiries_in_a_row + kept_ / 20) {
      break;
    }
  }
  throw BlockerExpired();
}

}  // namespace gpubench::gpu
