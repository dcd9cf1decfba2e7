#include "src/worker/device/gpu/event_timer.hpp"

#include <algorithm>

#include "src/worker/device/gpu/small_kernels.hpp"

namespace gpubench::gpu {
namespace {

constexpr int max_expiries_in_a_row = 3;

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
  // A call's time depends on the count of launches before it, with a period of four. Without this
  // shift, one process could see only the short time, and the next only the long one.
  if (++prepared_ % 4 == 0) {
    launch_empty(device_.place().stream);
  }
  work_.prepare(number);
  if (work_.cold) {
    device_.evict();
    // A copy to or from the host that is queued during the eviction starts up to 7 µs late, by a
    // different amount each time.
    if (work_.has_host_copy) {
      device_.wait();
    }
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

double EventTimer::sample_us(std::int64_t number) {
  if (blocker_ == nullptr) {
    prepare(number);
    queue_call();
    return wait_for_stop();
  }
  double timeout_us = Blocker::timeout_for(work_.queueing_us);
  for (int attempt = 0; attempt < max_expiries_in_a_row; ++attempt, timeout_us *= 2) {
    prepare(number);
    {
      const Blocker::Hold hold = blocker_->hold(std::min(timeout_us, Blocker::max_timeout_us));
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
