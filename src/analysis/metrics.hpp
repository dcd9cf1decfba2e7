// How a case's metrics, which files store under `counters`, changed. Those with a direction are
// judged, with wider tolerances than the time's.
#pragma once

#include <string>
#include <vector>

#include "src/analysis/change.hpp"
#include "src/model/results.hpp"

namespace gpubench {

// A case's entries in the files of one side: none if it is absent, several if runs were repeated.
using Entries = std::vector<const CaseResult*>;

struct MetricChange {
  std::string name;
  std::string unit;
  double base = 0;
  double next = 0;
  bool is_judged = false;
  bool is_worse = false;  // by more than its tolerance

  double percent() const;  // infinite from a base of zero
};

// p99, step_p999, latency max: one stall decides such a figure. It does not decide max_memory.
bool is_tail(const std::string& name, const std::string& unit);

// A cost in proportion to the time, or a rate in inverse proportion, says nothing that the time's
// own verdict does not.
bool follows_time(const MetricChange& change, bool is_higher_better, double time_ratio);

// For each counter that both sides have. Across revisions, BASE's values are scaled to the declared
// work of NEW.
std::vector<MetricChange> metric_changes(const Entries& base, const Entries& next,
                                         double threshold_percent, const Change& time);

}  // namespace gpubench
