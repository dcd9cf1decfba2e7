// Chooses a timer for the call, and samples it.
#include "src/worker/collectors/collectors.hpp"
#include "src/worker/ranks/rank_timer.hpp"
#include "src/worker/sampling/sampler.hpp"

namespace gpubench {
namespace {

constexpr double gpu_max_time_s = 2;
constexpr double host_max_time_s = 0.5;  // CPU times rarely settle, so most cases use all of it

TimerKind timer_for(const TimedCall& call) {
  if (call.context.settings.timer == TimerChoice::kernel) {
    return TimerKind::kernel;
  }
  const bool by_host = call.device().place().on_host || call.waits_for_itself;
  return by_host ? TimerKind::host : TimerKind::blocked_events;
}

void sample_with(DeviceTimer& timer, TimerKind kind, const TimedCall& call, CaseResult& result) {
  constexpr std::array timer_names{"events", "events", "kernel", "host"};
  WorkerContext& context = call.context;
  Measurement measured = take_samples({
      .timer = timer,
      .clock = context.clock,
      .gate = context.gate,
      .listener = call.listener,
      .settings = merged(context.settings.sampling, call.sampling),
      .default_max_time_s = call.device().place().on_host ? host_max_time_s : gpu_max_time_s,
      .turns = call.turns,
  });
  result.time_us = measured.times;
  result.samples_us = std::move(measured.samples_us);
  result.sampling = measured.record;
  result.conditions = measured.conditions;
  result.warnings = measured.warnings;
  result.method = Method{.timer = timer_names.at(static_cast<std::size_t>(kind)),
                         .blocked = kind == TimerKind::blocked_events,
                         .eviction_bytes = call.work.cold ? call.device().eviction_bytes() : 0};
  result.kernels = timer.kernels();
}

void time_alone(const TimedCall& call, CaseResult& result) {
  const auto sample = [&](TimerKind kind) {
    sample_with(*call.device().make_timer(kind, call.work), kind, call, result);
  };
  try {
    sample(timer_for(call));
  } catch (const BlockerExpired&) {
    sample(TimerKind::events);
  }
}

void time_among_ranks(const TimedCall& call, CaseResult& result) {
  RankTimer timer(call.device(), call.work, *call.ranks);
  if (!call.ranks->is_first()) {
    result.time_us = timer.follow();
    return;
  }
  sample_with(timer, TimerKind::host, call, result);
  timer.finish(*result.time_us);
  if (call.context.settings.energy || timer_for(call) == TimerKind::kernel) {
    result.warnings.emplace_back(
        "--energy and --timer kernel do not apply to a case in MPI processes");
  }
}

}  // namespace

void collect_time(const TimedCall& call, CaseResult& result) {
  // Each turn may launch other kernels, which must be loaded before the blocking kernel is used.
  for (std::int64_t turn = 1; turn < call.turns && !call.device().place().on_host; ++turn) {
    call.work.prepare(turn);
    call.call_and_wait();
  }
  const auto time = call.ranks == nullptr ? time_alone : time_among_ranks;
  call.device().in_range(call.name, [&] { time(call, result); });
}

}  // namespace gpubench
