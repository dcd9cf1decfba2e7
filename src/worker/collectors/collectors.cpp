#include "src/worker/collectors/collectors.hpp"

namespace gpubench {
namespace {

struct Collector {
  void (*collect)(TimedCall&, CaseResult&);
  bool (*is_wanted)(const TimedCall&);
};

// In the order in which they run. Time comes first: nothing has disturbed the card yet, and the
// others may use the median.
constexpr Collector collectors[]{
    {collect_time, [](const TimedCall&) { return true; }},
    {collect_energy, [](const TimedCall& call) { return call.context.settings.energy; }},
    {collect_hardware_counters,
     [](const TimedCall& call) { return call.context.settings.explain && call.is_only_candidate; }},
};

}  // namespace

void run_collectors(TimedCall& call, CaseResult& result) {
  for (const Collector& collector : collectors) {
    if (collector.is_wanted(call)) {
      collector.collect(call, result);
    }
  }
}

}  // namespace gpubench
