#include "src/worker/collectors/collectors.hpp"

namespace gpubench {
namespace {

struct Collector {
  void (*collect)(TimedCall&, CaseResult&);
  bool (*is_wanted)(const Settings&);
};

// In the order in which they run. Time comes first: nothing has disturbed the card yet, and the
// others may use the median.
constexpr Collector collectors[]{
    {collect_time, [](const Settings&) { return true; }},
    {collect_energy, [](const Settings& settings) { return settings.energy; }},
    {collect_hardware_counters,
     [](const Settings& settings) { return settings.explain.has_value(); }},
};

}  // namespace

void run_collectors(TimedCall& call, CaseResult& result) {
  for (const Collector& collector : collectors) {
    if (collector.is_wanted(call.context.settings)) {
      collector.collect(call, result);
    }
  }
}

}  // namespace gpubench
