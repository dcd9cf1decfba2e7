// Two builds take turns on one card, case by case, so that drift hits both alike: for run --against
// and for bisect.
#pragma once

#include <array>
#include <functional>
#include <unordered_map>

#include "src/analysis/compare_options.hpp"
#include "src/driver/schedule.hpp"

namespace gpubench {

class PairedSchedule final : public Schedule {
 public:
  // Whether a case needs no more rounds, given the attempts of each build. The last two were timed.
  using Attempts = std::vector<CaseResult>;
  using StoppingRule = std::function<bool(const Attempts& base, const Attempts& next)>;

  // `names` are the builds', for the progress line.
  PairedSchedule(RunInProgress& base, RunInProgress& next, StoppingRule is_enough,
                 std::array<std::string, 2> names);

  // The gate's: two rounds for every case, and three more for suspects.
  PairedSchedule(RunInProgress& base, RunInProgress& next, CompareOptions options);

  std::optional<Round> next_round() override;
  void record(const Step& step, const CaseResult& result) override;

 private:
  // One case in the other build and in this one; null where a build lacks it.
  using Pair = std::array<const CaseSpec*, 2>;

  bool is_settled(const Pair& pair);

  std::array<RunInProgress*, 2> runs_;
  StoppingRule is_enough_;
  std::array<std::string, 2> names_;
  std::vector<Pair> open_;  // the cases that need more rounds
  std::unordered_map<const CaseSpec*, Attempts> attempts_;
  std::size_t rounds_ = 0;
};

}  // namespace gpubench
