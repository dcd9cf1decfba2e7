#include "src/driver/baseline_schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>

#include "src/analysis/case_keys.hpp"
#include "src/analysis/comparison.hpp"
#include "src/analysis/file_selection.hpp"
#include "src/model/attempts.hpp"

namespace gpubench {
namespace {

// A selection that names something which the baseline lacks is judged by its suites.
CaseFilter filter_for(const Files& files, const Selection& selection) {
  try {
    return case_filter(files, selection);
  } catch (const UsageError&) {
    return [&](const CaseResult& result) {
      return std::ranges::any_of(
          selection.suites, [&](auto& suite) { return same_name(trimmed(suite), result.suite); });
    };
  }
}

// The baseline's cases that the flags name, and that this build does not have.
std::unordered_set<std::string> removed_ids(const Files& files, const Selection& selection,
                                            WorkerClient& worker) {
  const CaseFilter is_named = filter_for(files, selection);
  std::vector<std::string> named;
  for (const Results* file : files) {
    for (const CaseResult& result : file->cases) {
      if (is_named(result)) {
        named.push_back(result.id);
      }
    }
  }
  const std::vector<std::string> unknown = worker.unknown_ids(std::move(named));
  return {unknown.begin(), unknown.end()};
}

// The baseline's cases that this run answers for. One that is not planned stays, and so counts as
// missing, if the baseline was recorded with the same flags or the build has lost it.
std::vector<Results> relevant_part(const std::vector<Results>& baseline, RunInProgress& run,
                                   const Selection& selection, const CompareOptions& options) {
  const Context& context = run.results().context;
  const Files files = matching_files(files_of(baseline), context);
  Selection unsharded = selection;
  unsharded.shard.clear();
  const std::vector<CaseSpec> of_all_shards = run.worker().cases_of(unsharded);

  CaseKeys keys;
  keys.learn(files);
  std::ranges::for_each(of_all_shards, [&](const CaseSpec& spec) { keys.learn(spec); });
  std::unordered_map<std::string, bool> is_in_shard;
  for (const CaseSpec& spec : of_all_shards) {
    is_in_shard[keys.key_of(spec)] = false;
  }
  for (const CaseSpec& spec : run.specs()) {
    is_in_shard[keys.key_of(spec)] = true;
  }

  const auto removed = removed_ids(files, selection, run.worker());
  std::vector<Results> relevant;
  bool shares_a_timed_case = false;
  bool accepts_a_removal = false;
  std::size_t left_out = 0;
  for (const Results* file : files) {
    require_comparable(file->context, context, options.allow_other_gpu);
    const bool has_same_flags = file->context.selection == context.selection ||
                                file->context.selection == unsharded.arguments();
    left_out += std::erase_if(relevant.emplace_back(*file).cases, [&](const CaseResult& result) {
      const auto planned = is_in_shard.find(keys.key_of(result));
      if (planned == is_in_shard.end()) {
        const bool is_missing = has_same_flags || removed.contains(result.id);
        accepts_a_removal =
            accepts_a_removal || (is_missing && accepts_removal(options.acceptances, result.id));
        return !is_missing;
      }
      shares_a_timed_case = shares_a_timed_case || result.time_us;
      return !planned->second;
    });
  }
  if (!shares_a_timed_case && !accepts_a_removal) {
    throw UsageError(
        fmt::format("{} has timed none of the selected cases, so nothing would be compared",
                    files.front()->source));
  }
  if (left_out > 0) {
    print_note(fmt::format("cases of the baseline that are not selected, and so not judged: {}",
                           left_out));
  }
  return relevant;
}

}  // namespace

BaselineSchedule::BaselineSchedule(RunInProgress& run, const std::vector<Results>& baseline,
                                   const Selection& selection, CompareOptions options)
    : run_(run),
      baseline_(relevant_part(baseline, run, selection, options)),
      options_(std::move(options)) {}

void BaselineSchedule::choose_retests() {
  std::unordered_set<std::string> suspects;
  const Comparison comparison = compare(baseline_, {run_.results()}, options_);
  for (const ComparedCase& compared : comparison.cases) {
    if (compared.needs_retest) {
      suspects.insert(compared.id);
    }
  }
  for (const CaseSpec& spec : run_.specs()) {
    // A resumed run may hold cases that have had their retests.
    if (const CaseResult* result = run_.finished(spec.id);
        suspects.contains(spec.id) && result->attempts.empty()) {
      retests_[&spec] = {*result};
    }
  }
}

std::optional<Round> BaselineSchedule::next_round() {
  if (++rounds_ == 1) {
    return first_round_.next_round();
  }
  if (rounds_ == 2) {
    choose_retests();
  }
  if (retests_.empty() || rounds_ > attempts_with_retests) {
    return std::nullopt;
  }
  Round round{.restarts_workers = true};
  for (const auto& [spec, attempts] : retests_) {
    round.steps.push_back(
        {&run_, spec, fmt::format("attempt {} of {},", rounds_, attempts_with_retests)});
  }
  return round;
}

void BaselineSchedule::record(const Step& step, const CaseResult& result) {
  if (rounds_ == 1) {
    first_round_.record(step, result);
    return;
  }
  std::vector<CaseResult>& attempts = retests_.at(step.spec);
  attempts.push_back(result);
  // Kept only when all are in, so that --resume never judges by some of them.
  if (attempts.size() == attempts_with_retests) {
    run_.keep(combined(attempts));
  }
}

}  // namespace gpubench
