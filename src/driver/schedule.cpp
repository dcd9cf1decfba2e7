#include "src/driver/schedule.hpp"

#include <map>
#include <utility>

namespace gpubench {

void run_schedule(Schedule& schedule) {
  while (const std::optional<Round> round = schedule.next_round()) {
    std::map<std::string, std::size_t> counts;
    for (const Step& step : round->steps) {
      ++counts[step.title];
      if (round->restarts_workers) {
        step.run->worker().restart();
      }
    }
    std::map<std::string, ProgressLine> lines;
    for (const Step& step : round->steps) {
      ProgressLine& line =
          lines.try_emplace(step.title, step.title, round->counts_steps ? counts[step.title] : 0)
              .first->second;
      const CaseResult result = step.run->attempt(*step.spec, line, step.race_cutoff_us);
      schedule.record(step, result);
      line.finish_case(
          result);  // after recording, so that a kill cannot lose a case that was shown
    }
  }
}

std::optional<Round> PlainSchedule::next_round() {
  if (std::exchange(has_begun_, true)) {
    return std::nullopt;
  }
  Round round;
  for (const CaseSpec& spec : run_.specs()) {
    if (run_.finished(spec.id) == nullptr) {
      round.steps.push_back({&run_, &spec});
    }
  }
  return round;
}

void PlainSchedule::record(const Step& /*step*/, const CaseResult& result) {
  run_.keep(result);
}

}  // namespace gpubench
