// Hardware counters, from calls of their own that find the cache as the timed ones did.
#include "src/worker/collectors/collectors.hpp"
#include "src/worker/explain/count_call.hpp"

namespace gpubench {

void collect_hardware_counters(TimedCall& call, CaseResult& result) {
  Device& device = call.device();
  const std::unique_ptr<Profiler> profiler = device.make_profiler();
  if (!profiler || call.ranks() != nullptr) {
    result.warnings.push_back(no_counters_warning(
        profiler ? "the case runs in MPI processes, which may wait for each other"
                 : "the case runs on the host, and they need an NVIDIA GPU"));
    return;
  }
  const TimedWork& work = call.work;
  const std::int64_t turn = work.turns - 1;  // the one whose facts are on record
  const auto call_and_wait = [&] {
    work.call();
    device.wait();
  };
  const auto prepare = [&] {
    call.listener({.phase = Phase::reading_counters});
    if (!work.cold) {
      work.prepare(turn + work.turns - 1);
      call_and_wait();
    }
    work.prepare(turn);
    if (work.cold) {
      device.evict();
    }
    device.wait();
  };
  count_call(*profiler, prepare, call_and_wait, result);
  call.listener({.phase = Phase::checking});  // a later failure is not the profiler's
  call.sample_checker.note_many_unchecked_calls();
}

}  // namespace gpubench
