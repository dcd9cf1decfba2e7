// One build's results while they are gathered.
#pragma once

#include <unordered_map>

#include "src/driver/progress_line.hpp"
#include "src/driver/recorder.hpp"
#include "src/driver/worker_client.hpp"
#include "src/support/clock.hpp"

namespace gpubench {

class RunInProgress {
 public:
  RunInProgress(WorkerClient& worker, Recorder& recorder, std::vector<CaseSpec> specs);

  // Throws UsageError if the earlier run is of another kind.
  void resume(Results earlier);

  const std::vector<CaseSpec>& specs() const { return specs_; }
  const CaseResult* finished(const std::string& id) const;  // null if it has no result yet

  // Runs a case once, showing its progress. Keeps nothing.
  CaseResult attempt(const CaseSpec& spec, const ProgressLine& line,
                     std::optional<double> race_cutoff_us = std::nullopt);

  // Adds a case, or replaces what is held for it.
  void keep(CaseResult result);

  WorkerClient& worker() { return worker_; }
  const Results& results() const { return results_; }

  // Puts the cases into the plan's order and writes the files. A search has no plan, and keeps
  // the order in which its cases ran.
  void close(bool complete);

 private:
  WorkerClient& worker_;
  Recorder& recorder_;
  std::vector<CaseSpec> specs_;
  Results results_;
  std::unordered_map<std::string, std::size_t> positions_;
  double began_s_ = system_clock().now_s();
};

}  // namespace gpubench
