#include "src/worker/collectors/policy_sampling.hpp"

#include <cmath>

#include "src/worker/sampling/race.hpp"

namespace gpubench {

Measurement sample_under_policy(WorkerContext& context, const SamplingJob& job) {
  constexpr double gpu_max_time_s = 2;
  constexpr double host_max_time_s = 0.5;  // CPU times rarely settle, so most cases use all of it
  const bool on_host = context.device->place().on_host;
  const SamplerSetup setup{.timer = job.timer,
                           .clock = context.clock,
                           .gate = context.gate,
                           .listener = job.listener,
                           .settings = job.settings,
                           .default_max_time_s = on_host ? host_max_time_s : gpu_max_time_s,
                           .turns = job.work.turns,
                           .mode_gap_us = job.mode_gap_us};
  if (job.race_cutoff_us) {
    return race(setup, *job.race_cutoff_us);
  }
  if (on_host) {
    return take_samples(setup);
  }
  std::int64_t number = 0;
  const auto queue_calls = [&](std::int64_t calls) {
    for (const std::int64_t end = number + calls; number < end; ++number) {
      if (job.is_among_ranks) {
        job.timer.sample_us(number);  // the only call that the other ranks follow
      } else {
        job.work.prepare(number);
        job.work.call();
      }
    }
  };
  return take_samples(setup, {.policy = context.settings.power,
                              .monitor = context.power,
                              .heavy_below_us = job.heavy_below_us,
                              .queue_calls = queue_calls,
                              .wait = [&] { context.device->wait(); }});
}

double heavy_call_us(WorkerContext& context, const TimedWork& work) {
  const auto median_us = [&](TimerKind kind) {
    const auto timer = context.device->make_timer(kind, work);
    return sample_under_policy(context, {.timer = *timer,
                                         .work = work,
                                         .settings = {.warmup = 2},
                                         .listener = [](const Progress&) {},
                                         .heavy_below_us = HUGE_VAL})
        .times.median;
  };
  try {
    return median_us(TimerKind::blocked_events);
  } catch (const BlockerExpired&) {  // under a profiler, or CUDA_LAUNCH_BLOCKING
    return median_us(TimerKind::events);
  }
}

}  // namespace gpubench
