// run --against: two builds take turns on one card, case by case, so that drift hits both alike.
#pragma once

#include <array>
#include <unordered_map>

#include "src/analysis/compare_options.hpp"
#include "src/driver/schedule.hpp"

namespace gpubench {

class PairedSchedule final : public Schedule {
 public:
  PairedSchedule(RunInProgress& base, RunInProgress& next, CompareOptions options);

  std::optional<Round> next_round() override;
  void record(const Step& step, const CaseResult& result) override;

 private:
  // One case in the other build and in this one; null where a build lacks it.
  using Pair = std::array<const CaseSpec*, 2>;

  bool is_settled(const Pair& pair);

  std::array<RunInProgress*, 2> runs_;
  CompareOptions options_;
  std::vector<Pair> open_;  // the cases that need more rounds
  std::unordered_map<const CaseSpec*, std::vector<CaseResult>> attempts_;
  std::size_t rounds_ = 0;
};

}  // namespace gpubench
