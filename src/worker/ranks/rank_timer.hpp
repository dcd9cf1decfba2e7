// Samples that several ranks take together. Rank 0 makes every decision, and the others follow.
#pragma once

#include <gpubench/ranks.hpp>

#include "src/worker/device/device.hpp"

namespace gpubench {

// The same work, which all ranks begin together.
TimedWork with_rank_barrier(TimedWork work, const Ranks& ranks);

class RankTimer final : public Timer {
 public:
  RankTimer(Timer& own, const Ranks& ranks) : ranks_(ranks), own_(own) {}

  // On rank 0. A sample is the slowest rank's time.
  double sample_us(std::int64_t number) override;
  double step_us() const override { return own_.step_us(); }
  void finish(const Times& times);

  // On the other ranks: takes each sample that rank 0 asks for, and returns rank 0's summary.
  Times follow();

 private:
  double slowest_us(std::int64_t number);

  const Ranks& ranks_;
  Timer& own_;
};

}  // namespace gpubench
