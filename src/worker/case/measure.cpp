#include "src/worker/case/measure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/worker/checks/probes.hpp"
#include "src/worker/collectors/collectors.hpp"

namespace gpubench {
namespace {

void check_first_calls(TimedCall& call) {
  ResultChecker& checker = call.checker;
  if (call.context.varies_inputs) {
    make_first_call_on_other_inputs(checker, call.listener);
  }
  for (const ExtraInput& extra : checker.checks().extra_inputs) {
    checker.check_call({.extra = &extra}, fmt::format("with {}, ", extra.description));
    extra.buffer->refill();
  }
  checker.check_call({});
  checker.study_first_result();
}

}  // namespace

void call_once(ResultChecker& checker, const Settings& settings) {
  if (settings.check) {
    checker.check_call({});
    checker.study_first_result();
  } else {
    checker.prepare(0);
    checker.call_and_wait();
  }
}

void measure_call(TimedCall& call, CaseResult& result) {
  const Settings& settings = call.context.settings;
  call.listener({.phase = Phase::checking});
  // Even unchecked, a first call loads the body's kernels, which must not happen behind the
  // blocking kernel.
  if (settings.check) {
    check_first_calls(call);
  } else {
    call_once(call.checker, settings);
    call_once(call.checker, settings);  // the host's time for the first is not typical
  }
  call.sample_checker.begin();
  if (settings.mode == Mode::measure) {
    run_collectors(call, result);
  }
  if (settings.check) {
    call.listener({.phase = Phase::checking});
    call.sample_checker.try_remaining_band_poisons();
    if (settings.mode == Mode::measure) {
      check_for_late_cache(
          call.checker, call.sample_checker.steady_digest(), result.time_us->median,
          [&](const auto& prepare) { return call.probe_us(prepare); }, call.listener);
    }
    call.sample_checker.check_last_call();
  }
}

void explain_fastest(TimedCall& call, CaseResult& result) {
  collect_hardware_counters(call, result);
  // The body may read its outputs next, and must find those of one call from a fresh start.
  call.checker.set_up({call.work.turns - 1});
  call.checker.call_and_wait();
}

BodyCall profiled(Device& device, BodyCall body, const std::string& name, bool cold) {
  body.call = [&device, call = body.call, name, cold] {
    if (cold) {
      device.evict();
    }
    device.wait();
    device.capture([&] {
      device.in_range(name, [&] {
        call();
        device.wait();
      });
    });
  };
  body.is_repeatable = false;
  return body;
}

void add_own_samples(std::vector<double> samples_us, CaseResult& result) {
  if (samples_us.empty()) {
    throw std::logic_error("the work given to measure_itself() returned no sample");
  }
  std::ranges::transform(samples_us, samples_us.begin(), accepted_sample);
  result.time_us = summarise(samples_us, 0);
  result.method = Method{.timer = "host"};
  result.sampling = SamplingRecord{.samples = std::ssize(samples_us),
                                   .stopped_by = "iters",
                                   .noise_percent = margin_percent(*result.time_us)};
  result.conditions = Conditions{};
  result.samples_us = std::move(samples_us);
}

}  // namespace gpubench
