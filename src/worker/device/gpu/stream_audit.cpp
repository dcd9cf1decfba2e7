#include "src/worker/device/gpu/stream_audit.hpp"

#include <algorithm>

#include "src/worker/device/gpu/activity_trace.hpp"
#include "src/worker/device/gpu/launch_log.hpp"
#include "src/worker/device/gpu/occupancy.hpp"
#include "src/worker/device/gpu/small_kernels.hpp"

namespace gpubench::gpu {
namespace {

double host_us(const auto& action) {
  const double start_s = system_clock().now_s();
  action();
  return (system_clock().now_s() - start_s) * 1e6;
}

// Without records, this times a wait for the whole device after the stream has drained. A busy host
// can slow one such wait, but hardly several in a row.
CallFacts audit_by_waiting(Device& device, const TimedWork& work, std::int64_t number) {
  constexpr int tries = 7;
  // HIP's first wait for a stream sends a fence through it.
  constexpr double slack_us = built_backend == Backend::hip ? 100 : 5;
  const auto wait_us = [&] { return host_us([&] { device.wait(); }); };
  for (int attempt = 0; attempt < tries; ++attempt) {
    work.prepare(number);
    device.wait();
    LaunchLog log;
    log.record(work.call);
    check(GPUBENCH_API(StreamSynchronize)(device.place().stream), "running the benchmark's work");
    const double leftover_us = wait_us();
    if (leftover_us <= 2 * wait_us() + slack_us) {
      return {.kernels = records_of_call(log.activities())};
    }
  }
  throw StrayWork("work on another stream is still running after the stop event");
}

struct TracedCall {
  std::vector<Activity> activities;  // its own
  bool waits_for_device = false;
};

// While the given stream is held, only work that does not wait for it can begin.
std::optional<TracedCall> trace_one_call(Device& device, Blocker& blocker, const TimedWork& work,
                                         std::int64_t number, bool watches_spills) {
  constexpr double release_delay_us = 200;  // lets such work begin, if it was queued last
  work.prepare(number);
  device.wait();
  ActivityTrace::take();
  if (watches_spills) {
    ActivityTrace::watch_spills();
  }
  {
    const auto hold =
        blocker.hold(std::min(Blocker::timeout_for(work.queueing_us), Blocker::max_timeout_us),
                     release_delay_us);
    work.call();
    launch_empty(device.place().stream);
  }
  device.wait();
  const std::vector<Activity> activities = ActivityTrace::take();
  const auto held = std::ranges::find_if(activities, [](const Activity& activity) {
    return activity.name.find(Blocker::kernel_name) != std::string::npos;
  });
  // CUPTI leaves the times at zero when it has no device memory for them.
  if (held == activities.end() || std::ranges::count(activities, 0U, &Activity::end_ns) > 0) {
    return std::nullopt;
  }
  if (const auto evidence = find_stray_activity(activities, *held)) {
    throw StrayWork(*evidence);
  }
  return TracedCall{without_blocker_and_marker(activities, *held), blocker.expired()};
}

// Quick calls are traced several times over, as a body may take its streams from a pool.
std::optional<CallFacts> audit_by_records(Device& device, Blocker& blocker, const TimedWork& work,
                                          std::int64_t number, Audit when) {
  constexpr int max_calls = 8;
  constexpr double max_time_s = 0.002;
  std::optional<ActivityTrace> trace;
  try {
    trace.emplace();
  } catch (const MachineError&) {
    return std::nullopt;
  }
  const double end_s = system_clock().now_s() + max_time_s;
  auto first = trace_one_call(device, blocker, work, number, when == Audit::after_timing);
  auto last = first;
  for (int call = 1; last && call < max_calls && system_clock().now_s() < end_s; ++call) {
    last = trace_one_call(device, blocker, work, number, false);
  }
  if (!last) {
    return std::nullopt;
  }
  add_occupancy(first->activities);
  return CallFacts{.launches = std::ssize(last->activities),
                   .waits_for_device = last->waits_for_device,
                   .has_host_copy = std::ranges::any_of(last->activities, &Activity::is_host_copy),
                   .kernels = records_of_call(first->activities)};
}

}  // namespace

CallFacts audit_streams(Device& device, Blocker& blocker, const TimedWork& work,
                        std::int64_t number, Audit when) {
  const std::optional<CallFacts> facts = audit_by_records(device, blocker, work, number, when);
  return facts ? *facts : audit_by_waiting(device, work, number);
}

}  // namespace gpubench::gpu
