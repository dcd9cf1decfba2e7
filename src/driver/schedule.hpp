// A schedule decides, from the results so far, which cases run next and in which build's worker.
// Plain runs, --baseline and --against are three schedules under one loop; bisect uses the last,
// and tune has its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/driver/run_in_progress.hpp"

namespace gpubench {

// One measurement of one case.
struct Step {
  RunInProgress* run;
  const CaseSpec* spec;
  std::string title{};  // for the progress line; steps of one title are counted together
  std::optional<double> race_cutoff_us{};  // see WorkerClient::run
};

struct Round {
  std::vector<Step> steps;
  // Where a process's memory happens to lie shifts all of its times, so repeats need fresh workers.
  bool restarts_workers = false;
  bool counts_steps = true;  // or the progress line shows only their titles
};

class Schedule {
 public:
  virtual ~Schedule() = default;

  // Called once all steps of the last round are recorded. Returns nothing when the run is over.
  virtual std::optional<Round> next_round() = 0;

  // Takes the outcome of a step, and gives its run whatever is to be kept.
  virtual void record(const Step& step, const CaseResult& result) = 0;
};

// Runs rounds until the schedule has no more, and shows their progress.
void run_schedule(Schedule& schedule);

// Each case that has no result yet, once.
class PlainSchedule final : public Schedule {
 public:
  explicit PlainSchedule(RunInProgress& run) : run_(run) {}

  std::optional<Round> next_round() override;
  void record(const Step& step, const CaseResult& result) override;

 private:
  RunInProgress& run_;
  bool has_begun_ = false;
};

}  // namespace gpubench
