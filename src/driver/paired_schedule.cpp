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

}  // namespace

PairedSchedule::PairedSchedule(RunInProgress& base, RunInProgress& next, CompareOptions options)
    : runs_{&base, &next}, options_(std::move(options)) {
  options_.paired = true;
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
  if (!std::ranges::all_of(pair, was_timed) || rounds_ == attempts_with_retests) {
    return true;
  }
  return rounds_ == rounds_for_all &&
         !judge_case(combined(attempts_.at(pair[0])), combined(attempts_.at(pair[1])), options_)
              .needs_retest;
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
        round.steps.push_back(
            {runs_.at(side), pair.at(side),
             fmt::format("round {}, {} build,", rounds_, side == 0 ? "other" : "this")});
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
