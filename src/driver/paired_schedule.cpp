#include "src/driver/paired_schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/analysis/case_keys.hpp"
#include "src/analysis/verdict.hpp"
#include "src/model/attempts.hpp"

namespace gpubench {
namespace {

// Each build goes first once, so that the order favours neither.
constexpr std::size_t rounds_for_all = 2;

PairedSchedule::StoppingRule gate_rule(CompareOptions options) {
  options.paired = true;
  return [options](const auto& base, const auto& next) {
    return base.size() == attempts_with_retests ||
           (base.size() == rounds_for_all &&
            !judge_case(combined(base), combined(next), options).needs_retest);
  };
}

}  // namespace

PairedSchedule::PairedSchedule(RunInProgress& base, RunInProgress& next, CompareOptions options)
    : PairedSchedule(base, next, gate_rule(std::move(options)), {"other build", "this build"}) {}

PairedSchedule::PairedSchedule(RunInProgress& base, RunInProgress& next, StoppingRule is_enough,
                               std::array<std::string, 2> names)
    : runs_{&base, &next}, is_enough_(std::move(is_enough)), names_(std::move(names)) {
  CaseKeys keys;
  for (const RunInProgress* run : runs_) {
    std::ranges::for_each(run->specs(), [&](const CaseSpec& spec) { keys.learn(spec); });
  }
  std::unordered_map<std::string, std::size_t> positions;
  for (const std::size_t side : {1, 0}) {  // in the order of this build's plan
    for (const CaseSpec& spec : runs_.at(side)->specs()) {
      const auto [position, is_new] = positions.try_emplace(keys.key_of(spec), open_.size());
      (is_new ? open_.emplace_back() : open_[position->second]).at(side) = &spec;
    }
  }
}

bool PairedSchedule::is_settled(const Pair& pair) {
  const auto was_timed = [&](const CaseSpec* spec) {
    return spec != nullptr && attempts_.at(spec).back().time_us;
  };
  return !std::ranges::all_of(pair, was_timed) ||
         is_enough_(attempts_.at(pair[0]), attempts_.at(pair[1]));
}

std::optional<Round> PairedSchedule::next_round() {
  if (rounds_ > 0) {
    std::erase_if(open_, [&](const Pair& pair) { return is_settled(pair); });
  }
  if (open_.empty()) {
    return std::nullopt;
  }
  const std::size_t first = rounds_++ % 2;
  Round round{.restarts_workers = true};
  for (const Pair& pair : open_) {
    for (const std::size_t side : {first, 1 - first}) {
      if (pair.at(side) != nullptr) {
        round.steps.push_back({runs_.at(side), pair.at(side),
                               fmt::format("round {}, {},", rounds_, names_.at(side))});
      }
    }
  }
  return round;
}

void PairedSchedule::record(const Step& step, const CaseResult& result) {
  std::vector<CaseResult>& attempts = attempts_[step.spec];
  attempts.push_back(result);
  step.run->keep(combined(attempts));
}

}  // namespace gpubench
