// run --baseline: judges a run against saved results, measuring its suspects again first.
#pragma once

#include "src/compare/comparable.hpp"
#include "src/compare/comparison.hpp"
#include "src/run/run_in_progress.hpp"

namespace gpubench {

class BaselineGate {
 public:
  // Throws UsageError, before anything is measured, if the baseline cannot judge this run.
  BaselineGate(const std::vector<Results>& baseline, const RunInProgress& run,
               const Selection& selection, Judging judging);

  void measure_suspects(RunInProgress& run) const;
  Comparison judge(const Results& results) const;

 private:
  std::vector<Results> baseline_;  // without the cases that the run was not asked for
  Judging judging_;
  std::unordered_map<std::string, Entries> entries_;  // by the id of the planned case
};

}  // namespace gpubench
