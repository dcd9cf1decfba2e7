// run --baseline: each case once, then four more times if it looks slower than the saved results.
#pragma once

#include <map>
#include <unordered_map>

#include "src/analysis/comparison.hpp"
#include "src/driver/schedule.hpp"

namespace gpubench {

class BaselineSchedule final : public Schedule {
 public:
  // Throws UsageError, before anything is measured, if the baseline cannot judge this run.
  BaselineSchedule(RunInProgress& run, const std::vector<Results>& baseline,
                   const Selection& selection, CompareOptions options);

  std::optional<Round> next_round() override;
  void record(const Step& step, const CaseResult& result) override;

  // The baseline's files, without the cases that the run was not asked for.
  const std::vector<Results>& baseline() const { return baseline_; }

 private:
  void choose_retests();

  RunInProgress& run_;
  std::vector<Results> baseline_;
  CompareOptions options_;
  PlainSchedule first_round_{run_};
  std::size_t rounds_ = 0;
  // The attempts of each case that is measured again. Pointers into the plan sort in its order.
  std::map<const CaseSpec*, std::vector<CaseResult>> retests_;
};

}  // namespace gpubench
