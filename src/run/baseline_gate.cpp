#include "src/run/baseline_gate.hpp"

#include <fmt/format.h>

#include "src/compare/case_keys.hpp"
#include "src/run/attempts.hpp"

namespace gpubench {

BaselineGate::BaselineGate(std::vector<Results> baseline, const RunInProgress& run, Judging judging)
    : baseline_(std::move(baseline)), judging_(std::move(judging)) {
  const Context& context = run.results().context;
  const Files files = matching_files(files_of(baseline_), context);
  const Results planned{.cases = run.blanks()};
  CaseKeys keys;
  keys.learn(files);
  keys.learn({&planned});
  std::unordered_map<std::string, Entries> by_key;
  // Only a repeat of the baseline's own selection shows that a case has gone from the build.
  judging_.subset = context.shard.has_value();
  for (const Results* file : files) {
    require_comparable(file->context, context, judging_.allow_other_gpu);
    judging_.subset = judging_.subset || file->context.selection != context.selection;
    for (const CaseResult& result : file->cases) {
      by_key[keys.key_of(result)].push_back(&result);
    }
  }
  for (const CaseResult& blank : run.blanks()) {
    if (const auto found = by_key.find(keys.key_of(blank)); found != by_key.end()) {
      entries_[blank.id] = found->second;
    }
  }
  if (entries_.empty() && !context.shard) {
    throw UsageError(
        fmt::format("{} holds none of the selected cases, so nothing would be compared",
                    files.front()->source));
  }
}

void BaselineGate::measure_suspects(RunInProgress& run) const {
  std::vector<const CaseResult*> suspects;
  std::vector<std::vector<CaseResult>> attempts;
  for (const CaseResult& blank : run.blanks()) {
    const CaseResult* result = run.finished(blank.id);
    const auto base = entries_.find(blank.id);
    if (base != entries_.end() && result->attempts.empty() &&
        judge_case(base->second, {result}, judging_).suspect) {
      suspects.push_back(&blank);
      attempts.push_back({*result});
    }
  }
  for (std::size_t round = 2; round <= attempts_for_a_suspect && !suspects.empty(); ++round) {
    run.retire_worker();
    LiveLine line(fmt::format("attempt {} of {},", round, attempts_for_a_suspect), suspects.size());
    for (std::size_t i = 0; i < suspects.size(); ++i) {
      attempts[i].push_back(run.attempt(*suspects[i], line));
    }
  }
  for (const std::vector<CaseResult>& of_one_case : attempts) {
    run.keep(combined(of_one_case));
  }
}

Comparison BaselineGate::judge(const Results& results) const {
  return compare(baseline_, {results}, judging_);
}

}  // namespace gpubench
