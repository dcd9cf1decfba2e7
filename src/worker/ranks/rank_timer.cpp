#include "src/worker/ranks/rank_timer.hpp"

#include "src/worker/ranks/collectives.hpp"

namespace gpubench {
namespace {

constexpr std::int64_t no_more_samples = -1;

}  // namespace

TimedWork with_rank_barrier(TimedWork work, const Ranks& ranks) {
  work.synchronize_ranks = [&ranks] {
    ranks.barrier();
    // Ranks wake from the barrier at different times; in a sum they spin.
    std::array<double, 1> nothing{};
    ranks.sum(nothing);
  };
  return work;
}

double RankTimer::slowest_us(std::int64_t number) {
  return max_over_ranks(&ranks_, own_.sample_us(number));
}

double RankTimer::sample_us(std::int64_t number) {
  of_each_rank(&ranks_, number);
  return slowest_us(number);
}

void RankTimer::finish(const Times& times) {
  of_each_rank(&ranks_, no_more_samples);
  of_each_rank(&ranks_, times);
}

Times RankTimer::follow() {
  for (;;) {
    const std::int64_t number = of_each_rank(&ranks_, std::int64_t{0}).front();
    if (number == no_more_samples) {
      return of_each_rank(&ranks_, Times{}).front();
    }
    slowest_us(number);
  }
}

}  // namespace gpubench
