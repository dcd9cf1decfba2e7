#include "src/worker/case/measure.hpp"

#include <algorithm>

#include "src/worker/collectors/collectors.hpp"

namespace gpubench {
namespace {

// Checked, unless --no-check is given. `occasion` begins the message of a failure.
void call_once(const TimedCall& call, std::int64_t number, const std::function<void()>& invoke,
               const std::string& occasion = "") {
  const auto prepare = [&] { call.work.prepare(number); };
  if (call.context.settings.check) {
    call.checks.check_call({prepare, invoke}, occasion);
  } else {
    prepare();
    invoke();
  }
}

void profile(const TimedCall& call) {
  Device& device = call.device();
  call_once(call, 0, [&] {
    if (call.work.cold) {
      device.evict();
    }
    device.wait();
    device.capture([&] { device.in_range(call.name, [&] { call.call_and_wait(); }); });
  });
}

}  // namespace

void measure_call(const TimedCall& call, CaseResult& result) {
  const Settings& settings = call.context.settings;
  if (settings.mode == Mode::profile) {
    profile(call);
    return;
  }
  const auto invoke = [&] { call.call_and_wait(); };
  call.listener({.phase = Phase::checking});
  if (settings.check) {
    call.checks.check_extra_inputs({[&] { call.work.prepare(0); }, invoke});
  }
  // Even unchecked, this loads the body's kernels, which must not happen behind the blocking
  // kernel.
  call_once(call, 0, invoke);
  if (settings.mode == Mode::measure) {
    run_collectors(call, result);
  }
  if (settings.check) {
    // Finds state that goes bad over many calls, such as a counter that is never reset.
    call.listener({.phase = Phase::checking});
    call_once(call, call.turns - 1, invoke, "on a repeated call, ");
  }
}

void measure_self_timed(const Settings& settings, Checks& checks, const Case::SelfTimed& work,
                        CaseResult& result) {
  const bool takes_times = settings.mode == Mode::measure;
  std::vector<double> samples_us;
  const auto call = [&] { samples_us = work(takes_times ? settings.sampling.iters : 1); };
  if (settings.check) {
    checks.check_call({[] {}, call});
  } else {
    call();
  }
  if (!takes_times) {
    return;
  }
  if (samples_us.empty()) {
    throw std::logic_error("the work given to measure_itself() returned no sample");
  }
  std::ranges::transform(samples_us, samples_us.begin(), to_nanoseconds);
  result.time_us = summarise(samples_us, 0);
  result.method = Method{.timer = "host"};
  result.sampling = SamplingRecord{.samples = std::ssize(samples_us),
                                   .stopped_by = "iters",
                                   .noise_percent = margin_percent(*result.time_us)};
  result.conditions = Conditions{};
  result.samples_us = std::move(samples_us);
}

}  // namespace gpubench
