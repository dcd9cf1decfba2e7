#include "src/worker/case/timed_call.hpp"

#include "src/worker/ranks/rank_timer.hpp"

namespace gpubench {

TimerKind TimedCall::timer_kind() const {
  if (ranks() != nullptr || device().place().on_host) {
    return TimerKind::host;
  }
  if (context.settings.timer != TimerChoice::events) {
    return context.settings.timer == TimerChoice::kernel ? TimerKind::kernel : TimerKind::graph;
  }
  if (uses_own_stream) {
    return TimerKind::kernel;
  }
  return is_blocking ? TimerKind::host : TimerKind::blocked_events;
}

double TimedCall::probe_us(const std::function<void()>& prepare) {
  TimedWork cold = work;
  cold.prepare = [&](std::int64_t) { prepare(); };
  cold.cold = true;
  const TimerKind kind = timer_kind();
  if ((kind == TimerKind::blocked_events || kind == TimerKind::graph) && !synchronizes_device) {
    try {
      return device().make_timer(TimerKind::blocked_events, cold)->sample_us(0);
    } catch (const BlockerExpired&) {
      synchronizes_device = true;
    }
  }
  if (ranks() != nullptr) {
    cold = with_rank_barrier(std::move(cold), *ranks());
  }
  return max_over_ranks(ranks(), device().make_timer(TimerKind::host, cold)->sample_us(0));
}

}  // namespace gpubench
