// Makes sure that the call's timer will see all of its work, and samples it.
#include <algorithm>

#include "src/worker/case/rates.hpp"
#include "src/worker/checks/probes.hpp"
#include "src/worker/collectors/collectors.hpp"
#include "src/worker/collectors/policy_sampling.hpp"
#include "src/worker/ranks/rank_timer.hpp"

namespace gpubench {
namespace {

// The call as it is sampled: poisoned before, and checked after.
class CheckedTimer final : public Timer {
 public:
  CheckedTimer(TimedCall& call, TimerKind kind, TimedWork work) : samples_(call.sample_checker) {
    work.prepare = [this](std::int64_t number) { samples_.prepare_sample(number); };
    timer_ = call.device().make_timer(kind, work);
  }

  double sample_us(std::int64_t number) override {
    const double time_us = timer_->sample_us(number);
    samples_.check_sample();
    return time_us;
  }

  double step_us() const override { return timer_->step_us(); }
  std::vector<KernelRecord> kernels() const { return timer_->kernels(); }

 private:
  SampleChecker& samples_;
  std::unique_ptr<DeviceTimer> timer_;
};

// The time of a call depends on the count of launches that its stream has had, with a period of
// four. With two launches in a call, half of the samples take about a microsecond longer. With
// one, the modes are closer.
double mode_gap_us(const TimedCall& call, TimerKind kind, std::optional<std::int64_t> launches) {
  if (kind == TimerKind::kernel || kind == TimerKind::graph || call.device().place().on_host) {
    return 0;
  }
  return launches == 1 ? 0.25 : 1;
}

void sample_with(Timer& timer, TimerKind kind, std::optional<std::int64_t> launches,
                 TimedCall& call, CaseResult& result) {
  constexpr std::array timer_names{"events", "events", "kernel", "host", "graph"};
  WorkerContext& context = call.context;
  Measurement measured = sample_under_policy(
      context, {.timer = timer,
                .work = call.work,
                .settings = merged(context.settings.sampling, call.sampling),
                .listener = call.listener,
                .heavy_below_us = 2 * min_arithmetic_us(context, call.declared_work),
                .mode_gap_us = mode_gap_us(call, kind, launches),
                .is_among_ranks = call.ranks() != nullptr,
                .race_cutoff_us = context.race_cutoff_us});
  result.time_us = measured.times;
  result.samples_us = std::move(measured.samples_us);
  result.sampling = measured.record;
  result.conditions = measured.conditions;
  result.warnings = measured.warnings;
  result.method = Method{.timer = timer_names.at(static_cast<std::size_t>(kind)),
                         .blocked = kind == TimerKind::blocked_events || kind == TimerKind::graph,
                         .eviction_bytes = call.work.cold ? call.device().eviction_bytes() : 0,
                         .launches = launches};
}

// Each turn may launch other kernels, which must be loaded before the blocking kernel is used.
void call_each_turn(TimedCall& call) {
  for (std::int64_t turn = 1; turn < call.work.turns; ++turn) {
    call.work.prepare(turn);
    call.checker.call_and_wait();
  }
  call.work.queueing_us = call.checker.queueing_us();
}

// Where the GPU's work cannot be traced: work that does not wait for the given stream overtakes a
// poison that is held back on it, and its result is overwritten.
void check_order_by_poison(TimedCall& call) {
  constexpr double delay_us = 2000;
  if (!call.sample_checker.poison_is_only_queued()) {
    return;
  }
  call.device().queue_delay(delay_us + call.work.queueing_us);
  call.sample_checker.prepare_sample(0);
  call.checker.call_and_wait();
  try {
    call.sample_checker.check_sample();
  } catch (const WrongResult&) {
    throw StrayWork("some work does not wait for the start event");
  }
}

CallFacts audit_streams(TimedCall& call) {
  constexpr std::int64_t max_turns = 4;
  CallFacts of_all;
  for (std::int64_t turn = 0; turn < std::min(call.work.turns, max_turns); ++turn) {
    CallFacts facts = call.device().audit_streams(call.work, turn, Audit::before_timing);
    of_all.launches = std::max(of_all.launches, facts.launches);
    of_all.kernels = std::move(facts.kernels);
    call.synchronizes_device = call.synchronizes_device || facts.waits_for_device;
    call.work.has_host_copy = call.work.has_host_copy || facts.has_host_copy;
  }
  if (!of_all.launches) {
    check_order_by_poison(call);
  }
  return of_all;
}

bool is_faster_on_right_output(TimedCall& call) {
  return profits_from_right_output(call.checker,
                                   [&](const auto& prepare) { return call.probe_us(prepare); });
}

// In a graph nothing can come between two calls.
void refuse_what_a_graph_would_distort(TimedCall& call) {
  const auto refuse_if = [](bool condition, const std::string& reason) {
    if (condition) {
      throw TimerRefused("--timer graph runs calls back to back, so it cannot time " + reason +
                         "; use --timer events");
    }
  };
  refuse_if(call.work.cold, "a cold cache");
  refuse_if(call.is_blocking, "a call that waits for its work");
  refuse_if(!call.checker.body().hooks.empty() ||
                !call.checker.buffers().with_role(BufferRole::in_place).empty(),
            "a call that needs before_each() or in_place()");
}

void time_alone(TimedCall& call, CaseResult& result) {
  TimerKind kind = call.timer_kind();
  const bool by_events = kind == TimerKind::blocked_events || kind == TimerKind::graph;
  const CallFacts audited = by_events ? audit_streams(call) : CallFacts{};
  const std::optional<std::int64_t> launches = audited.launches;
  if (kind == TimerKind::graph && is_faster_on_right_output(call)) {
    throw TimerRefused(
        "--timer graph runs calls back to back, and this one is quicker on outputs that are right "
        "already; use --timer events");
  }
  if (!call.work.cold && !call.device().place().on_host) {
    call.sample_checker.keep_cache_hot(
        kind != TimerKind::graph &&
        call.sample_checker.would_disturb_cache(call.context.record().cache_bytes) &&
        !is_faster_on_right_output(call));
  }
  const auto sample = [&] {
    CheckedTimer timer(call, kind, call.work);
    sample_with(timer, kind, launches, call, result);
    result.kernels = by_events ? audited.kernels : timer.kernels();
  };
  try {
    sample();
  } catch (const BlockerExpired&) {
    call.synchronizes_device = true;
    kind = TimerKind::events;
    sample();
  }
  // A late call may use other streams. A race leaves that to the final, as it takes milliseconds.
  if (launches && !call.context.race_cutoff_us) {
    CallFacts late =
        call.device().audit_streams(call.work, call.work.turns - 1, Audit::after_timing);
    if (!late.kernels.empty()) {
      result.kernels = std::move(late.kernels);
    }
  }
  if (launches.value_or(0) == 0 && kind == TimerKind::blocked_events &&
      call.checker.coverage().covers_any &&
      result.time_us->median < call.context.record().timer_floor_us.value_or(0) / 2) {
    throw StrayWork("the call takes less time than an empty kernel, so its work runs elsewhere");
  }
}

void time_among_ranks(TimedCall& call, CaseResult& result) {
  CheckedTimer own(call, TimerKind::host, with_rank_barrier(call.work, *call.ranks()));
  RankTimer timer(own, *call.ranks());
  if (!call.ranks()->is_first()) {
    result.time_us = timer.follow();
    return;
  }
  sample_with(timer, TimerKind::host, std::nullopt, call, result);
  timer.finish(*result.time_us);
  if (call.context.settings.energy || call.context.settings.timer != TimerChoice::events) {
    result.warnings.emplace_back("--energy and --timer do not apply to a case in MPI processes");
  }
}

}  // namespace

void collect_time(TimedCall& call, CaseResult& result) {
  if (call.timer_kind() == TimerKind::graph) {
    refuse_what_a_graph_would_distort(call);
  }
  if (!call.device().place().on_host) {
    call_each_turn(call);
  }
  const auto time = call.ranks() == nullptr ? time_alone : time_among_ranks;
  call.device().in_range(call.name, [&] { time(call, result); });
}

}  // namespace gpubench
