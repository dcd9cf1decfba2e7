// The callable that a body passes to measure(), with all that is needed to check and to time it.
#pragma once

#include <string>

#include <gpubench/case.hpp>

#include "src/protocol/progress.hpp"
#include "src/worker/checks/sample_checker.hpp"
#include "src/worker/context.hpp"

namespace gpubench {

struct TimedCall {
  WorkerContext& context;
  ResultChecker& checker;
  SampleChecker& sample_checker;
  const ProgressListener& listener;
  std::string name;              // for profilers
  TimedWork work;                // neither poisons nor checks
  bool is_blocking = false;      // from measure_blocking()
  bool uses_own_stream = false;  // so that events cannot time it
  Sampling sampling;             // the benchmark's own defaults
  Work declared_work;
  bool is_only_candidate = true;     // not one of several that measure_fastest() was given
  bool synchronizes_device = false;  // once known; the blocking kernel cannot be used then

  Device& device() const { return *context.device; }
  const Ranks* ranks() const { return checker.body().ranks; }

  // The timer that the settings and the body call for.
  TimerKind timer_kind() const;

  // A cold call after this preparation, for probes that compare one with another. Among ranks, the
  // slowest one's time.
  double probe_us(const std::function<void()>& prepare);
};

}  // namespace gpubench
