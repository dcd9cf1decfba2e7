// The callable that a body passes to measure(), with all that is needed to check and to time it.
#pragma once

#include <string>

#include "src/protocol/progress.hpp"
#include "src/worker/case/checks.hpp"
#include "src/worker/context.hpp"

namespace gpubench {

struct TimedCall {
  WorkerContext& context;
  Checks& checks;
  const ProgressListener& listener;
  std::string name;  // for profilers
  TimedWork work;
  bool waits_for_itself = false;  // from measure_blocking()
  const Ranks* ranks = nullptr;   // if the case runs in MPI processes
  std::int64_t turns = 1;         // from rotate_through()
  Sampling sampling;              // the benchmark's own defaults

  Device& device() const { return *context.device; }

  void call_and_wait() const {
    work.call();
    device().wait();
  }
};

}  // namespace gpubench
