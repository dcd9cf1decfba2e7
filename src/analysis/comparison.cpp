#include "src/analysis/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include <gpubench/detail/statistics.hpp>
#include <gpubench/detail/text.hpp>
#include <gpubench/detail/units.hpp>

#include "src/analysis/case_keys.hpp"
#include "src/analysis/recency.hpp"
#include "src/model/case_id.hpp"

namespace gpubench {
namespace {

struct MatchedCase {
  Entries base;
  Entries next;
  const Context* context = nullptr;  // of the last file that holds it
  std::vector<DatedEntry> all_base{};
  std::vector<DatedEntry> all_next{};
};

// In the order of BASE, then of NEW.
std::vector<MatchedCase> match_cases(const Match& match, bool subset) {
  CaseKeys keys;
  keys.learn(match.base);
  keys.learn(match.next);
  std::vector<MatchedCase> cases;
  std::unordered_map<std::string, std::size_t> places;
  const auto add = [&](const Files& files, Entries MatchedCase::* side) {
    for (const Results* file : files) {
      for (const CaseResult& result : file->cases) {
        const auto [place, added] = places.try_emplace(keys.key_of(result), cases.size());
        MatchedCase& matched = added ? cases.emplace_back() : cases[place->second];
        (matched.*side).push_back(&result);
        matched.context = &file->context;
        (side == &MatchedCase::base ? matched.all_base : matched.all_next)
            .push_back({&result, &file->context});
      }
    }
  };
  add(match.base, &MatchedCase::base);
  add(match.next, &MatchedCase::next);
  std::erase_if(cases, [&](const MatchedCase& matched) { return subset && matched.next.empty(); });
  for (MatchedCase& matched : cases) {
    if (matched.base.size() > 1) {
      const Entries recent = since_last_step(matched.all_base);
      matched.base = recent.size() < matched.base.size() ? recent : matched.base;
    }
  }
  return cases;
}

bool has_runs(const Entries& entries) {
  return std::ranges::any_of(entries, [](auto* result) { return !runs_of(*result).empty(); });
}

void require_something_to_compare(const Match& match, const std::vector<MatchedCase>& cases,
                                  const CompareOptions& options) {
  for (const Files* side : {&match.base, &match.next}) {
    for (const Results* file : *side) {
      if (file->dry_run) {
        throw UsageError(file->source + ": a dry run holds no timed case to compare");
      }
    }
  }
  if (options.shard) {
    return;
  }
  // A pull request may rename every case, and say so.
  const auto is_answered = [&](const MatchedCase& matched) {
    return !matched.base.empty() &&
           (!matched.next.empty() ||
            accepts_removal(options.acceptances, matched.base.front()->id));
  };
  if (std::ranges::none_of(cases, is_answered) ||
      std::ranges::all_of(cases, [](auto& matched) { return matched.next.empty(); })) {
    throw UsageError(
        "BASE and NEW have no case in common; run the same selection for both. If a benchmark's "
        "axes have changed, see docs/ci.md#when-ids-change");
  }
  if (std::ranges::none_of(cases, has_runs, &MatchedCase::base)) {
    throw UsageError("BASE has no timed case to compare with; record it with a measuring run");
  }
}

std::map<std::string, double> typical_noise(const std::vector<MatchedCase>& cases) {
  constexpr std::size_t min_cases = 5;
  std::map<std::string, std::vector<double>> spreads;
  std::map<std::string, std::size_t> counts;
  for (const MatchedCase& matched : cases) {
    counts[matched.base.empty() ? "" : matched.base.front()->suite] += 1;
    if (const auto spread = relative_spread(matched.base)) {
      spreads[matched.base.front()->suite].push_back(*spread);
    }
  }
  std::map<std::string, double> typical;
  for (const auto& [suite, all] : spreads) {
    // A baseline may hold repeats of its noisiest cases alone.
    if (all.size() >= min_cases && 2 * all.size() > counts[suite]) {
      typical[suite] = median_of(all);
    }
  }
  return typical;
}

bool measured_in_pairs(const Match& match) {
  const auto pairings = [](const Files& files) {
    std::vector<std::string> marks;
    for (const Results* file : files) {
      marks.push_back(file->context.setting(pairing_setting));
    }
    return marks;
  };
  const std::vector<std::string> marks = pairings(match.base);
  return marks == pairings(match.next) && std::ranges::count(marks, "") == 0;
}

// At the time that was judged, which over several runs is not that of any one of them.
std::optional<double> bandwidth(const Entries& entries, double time_us) {
  for (const CaseResult* result : entries) {
    if (result->traffic_bytes.value_or(0) > 0) {
      return static_cast<double>(*result->traffic_bytes) / time_us / 1e3;
    }
  }
  return std::nullopt;
}

// Earlier runs may be of other code, so they do not excuse a large slowdown in the newest.
CaseVerdict judge_runs(const MatchedCase& matched, const CompareOptions& options) {
  CaseVerdict of_all = judge_case(matched.base, matched.next, options);
  const CaseResult* newest = newest_if_distinct(matched.all_next);
  if (newest == nullptr || fails(of_all.verdict, false)) {
    return of_all;
  }
  CaseVerdict of_newest = judge_case(matched.base, {newest}, options);
  if (of_newest.verdict != Verdict::slower || !of_newest.is_large_slowdown) {
    return of_all;
  }
  of_newest.reason =
      "this is the newest run of NEW, which its earlier runs do not outvote; if it stalled, run it "
      "once more";
  return of_newest;
}

std::vector<KernelRecord> latest_kernels(const Entries& entries) {
  const Entries timed = timed_entries(entries);
  return timed.empty() ? std::vector<KernelRecord>{} : timed.back()->kernels;
}

ComparedCase compare_case(const MatchedCase& matched, const CompareOptions& options) {
  const CaseResult& shown = *(matched.next.empty() ? matched.base : matched.next).back();
  ComparedCase compared{judge_runs(matched, options), shown.id, shown.suite};
  if (compared.change) {
    // Across revisions, BASE's time is that of NEW's work.
    const bool is_scaled = matched.base.back()->revision != shown.revision;
    compared.base_gb_per_s =
        bandwidth(is_scaled ? matched.next : matched.base, compared.change->base_us);
    compared.new_gb_per_s = bandwidth(matched.next, compared.change->new_us);
  }
  if (compared.verdict == Verdict::slower) {
    compared.kernel_changes =
        kernel_changes(latest_kernels(matched.base), latest_kernels(matched.next));
  }
  compared.rerun =
      shown.tool_command.empty() ? rerun_command(shown, *matched.context) : shown.tool_command;
  return compared;
}

// The faults of cases that only an outdated file of NEW holds: no later run shows them mended.
std::vector<MatchedCase> unmended_cases(const Files& base, const Files& outdated,
                                        const CompareOptions& options) {
  if (outdated.empty()) {
    return {};
  }
  std::vector<MatchedCase> cases = match_cases({base, outdated}, true);
  std::erase_if(cases, [&](const MatchedCase& matched) {
    return judge_runs(matched, options).verdict > Verdict::slower ||
           accepts_removal(options.acceptances, matched.next.front()->id);
  });
  return cases;
}

// Such a case would also be missing from the newest files, which says less.
void add_unmended(const std::vector<MatchedCase>& unmended, std::vector<MatchedCase>& cases) {
  std::set<const CaseResult*> answered;
  for (const MatchedCase& matched : unmended) {
    answered.insert(matched.base.begin(), matched.base.end());
  }
  std::erase_if(cases, [&](const MatchedCase& matched) {
    return matched.next.empty() && answered.contains(matched.base.front());
  });
  cases.insert(cases.end(), unmended.begin(), unmended.end());
}

void add_file_findings(const Match& match, Comparison& comparison) {
  const auto add_problems = [&](const std::vector<std::string>& lines) {
    comparison.problems.insert(comparison.problems.end(), lines.begin(), lines.end());
  };
  add_problems(incomplete_files(match.base, "BASE"));
  add_problems(incomplete_files(match.next, "NEW"));
  if (!comparison.options.subset && !comparison.options.shard) {
    add_problems(absent_shards(match.base, "BASE"));
    add_problems(absent_shards(match.next, "NEW"));
  }
  std::ranges::move(environment_diff(match), std::back_inserter(comparison.differences));
}

void note_unused_files(const std::vector<Results>& side, const std::set<const Results*>& used,
                       Comparison& comparison) {
  for (const Results& file : side) {
    if (!used.contains(&file)) {
      comparison.notes.push_back(fmt::format("{}: left out, as the other side has no {}",
                                             file.source, model_with_details(file.context)));
    }
  }
}

// Either alone is harmless: a baseline serves several runners, and a new model has none yet. Both
// together are what a runner leaves that has lost its GPU, or whose card has changed.
void add_replaced_models(const std::vector<Results>& base, const std::vector<Results>& next,
                         const std::set<const Results*>& used, Comparison& comparison) {
  std::set<std::string> unjudged;
  for (const Results& file : base) {
    if (!used.contains(&file)) {
      unjudged.insert(model_with_details(file.context));
    }
  }
  for (const Results& file : next) {
    if (!used.contains(&file) && !unjudged.empty()) {
      comparison.problems.push_back(
          fmt::format("NEW has no run on {}, and {} ran on {}, which has no baseline; see whether "
                      "that runner's GPU has gone or changed, or record a baseline for it",
                      fmt::join(unjudged, " or "), file.source, model_with_details(file.context)));
    }
  }
}

// A wrong result needs no baseline.
void add_failures_of_unused_files(const std::vector<Results>& next,
                                  const std::set<const Results*>& used, Comparison& comparison) {
  for (const Results& file : next) {
    if (used.contains(&file)) {
      continue;
    }
    std::ranges::move(incomplete_files({&file}, "NEW"), std::back_inserter(comparison.problems));
    for (const CaseResult& result : file.cases) {
      if (result.has_failed()) {
        comparison.cases.push_back(
            compare_case({{}, {&result}, &file.context}, comparison.options));
        comparison.cases.back().device = model_of(file.context);
      }
    }
  }
}

void note_runs_left_out(const MatchedCase& matched, const ComparedCase& compared,
                        std::vector<std::string>& notes) {
  if (const std::size_t older = matched.all_base.size() - matched.base.size(); older > 0) {
    notes.push_back(fmt::format(
        "{}: {} runs of BASE are left out, as a later build changed its time", compared.id, older));
  }
  for (const double time_us :
       compared.change ? compared.change->left_out_us : std::vector<double>{}) {
    if (time_us > compared.change->new_us * (1 + compared.threshold_percent / 100)) {
      notes.push_back(fmt::format("{}: a run of NEW that took {} is left out as an outlier",
                                  compared.id, time_text(time_us)));
    }
  }
}

// It may be a slowdown that was merged on purpose, and that BASE has seen only once.
void note_stall_of_base(const MatchedCase& matched, const ComparedCase& compared,
                        std::vector<std::string>& notes) {
  if (compared.verdict != Verdict::slower || matched.base.size() < 2) {
    return;
  }
  const Change& change = compared.change.value();
  for (const CaseResult* result : matched.base) {
    for (const Run& run : runs_of(*result)) {
      if (!run.disturbed && run.median_us > 1.15 * change.base_high_us &&
          run.median_us > 0.9 * change.new_us) {
        notes.push_back(
            fmt::format("{}: a run of BASE that took {} counts as a stall; if that time is right, "
                        "record another run",
                        compared.id, time_text(run.median_us)));
        return;
      }
    }
  }
}

// Empty if the line can take effect, or is spent and not missed.
std::string why_idle(const Acceptance& acceptance, const Comparison& comparison) {
  const auto any_match = [&](const auto& holds) {
    return std::ranges::any_of(comparison.cases, [&](const ComparedCase& compared) {
      return holds(compared) && acceptance.pattern.matches(compared.id);
    });
  };
  if (any_match([&](const ComparedCase& compared) {
        return acceptance.is_spent_for(compared.id) &&
               fails(compared.verdict, comparison.options.strict);
      })) {
    return "BASE's commit has it, so it is spent; to accept another change, add it once more";
  }
  if (acceptance.is_spent) {
    return "";
  }
  if (!any_match([](auto&) { return true; })) {
    return "it matches no case that was compared";
  }
  const auto has_metric = [&](const ComparedCase& compared) {
    return std::ranges::any_of(compared.metrics, [&](const MetricChange& metric) {
      return same_name(metric.name, acceptance.metric);
    });
  };
  return acceptance.is_removal || acceptance.is_for_time() || any_match(has_metric)
             ? ""
             : "its cases have no metric " + acceptance.metric;
}

// No error, since such a line passes nothing, and one file serves every shard and selection.
void note_idle_acceptances(Comparison& comparison) {
  for (const Acceptance& acceptance : comparison.options.acceptances) {
    if (const std::string cause = why_idle(acceptance, comparison); !cause.empty()) {
      comparison.notes.push_back(
          fmt::format("{}: '{}' accepts nothing: {}", acceptance.place, acceptance.line, cause));
    }
  }
}

void note_absent_metrics(const std::vector<MatchedCase>& cases, std::vector<std::string>& notes) {
  std::map<std::string, int> counts;
  for (const MatchedCase& matched : cases) {
    if (matched.base.empty() || matched.next.empty() || !matched.next.back()->time_us) {
      continue;
    }
    for (const auto& [name, counter] : matched.base.back()->counters) {
      if (!counter.better.empty() && !matched.next.back()->counters.contains(name)) {
        ++counts[name];
      }
    }
  }
  for (const auto& [name, count] : counts) {
    notes.push_back(fmt::format(
        "NEW lacks the metric {} in {} of the cases, so it is not judged there", name, count));
  }
}

void note_lack_of_spread(Comparison& comparison) {
  std::map<std::string_view, int> counts;
  for (const ComparedCase& compared : comparison.cases) {
    if (compared.change && compared.change->lacks_spread) {
      ++counts[compared.change->margin_us ? "the other side's spread, threshold and floor"
                                          : "threshold and floor alone"];
    }
  }
  for (const auto& [means, count] : counts) {
    comparison.notes.push_back(
        fmt::format("a file gives no spread for {} of the cases, which are judged by {}; "
                    "repeat the runs to get one",
                    count, means));
  }
}

void note_changes_below_floor(Comparison& comparison) {
  const auto count = std::ranges::count_if(comparison.cases, &ComparedCase::is_hidden_by_floor);
  if (count > 0) {
    comparison.notes.push_back(fmt::format(
        "{} of the cases moved by more than the threshold but less than the floor; to judge such "
        "short kernels, measure both sides with --timer graph",
        count));
  }
}

// Files from before the power policies count as burst, but their cases were given no rest.
void note_capped_cases(const Match& match, Comparison& comparison) {
  for (const Files* side : {&match.base, &match.next}) {
    for (const Results* file : *side) {
      for (const CaseResult& result : file->cases) {
        if (file->context.setting("power").empty() && result.conditions &&
            result.conditions->power_capped) {
          comparison.notes.push_back(fmt::format(
              "{} met the power cap in {}, which is from before --power and counts as burst; its "
              "time may be up to a fifth too long, so measure it again",
              result.id, file->source.empty() ? "the other build" : file->source));
        }
      }
    }
  }
}

std::vector<SuiteMean> suite_means(const std::vector<ComparedCase>& cases) {
  std::map<std::string, std::pair<std::int64_t, double>> sums;
  for (const ComparedCase& compared : cases) {
    if (compared.change) {
      auto& [count, logarithms] = sums[compared.suite];
      ++count;
      logarithms += std::log(compared.change->new_us / compared.change->base_us);
    }
  }
  std::vector<SuiteMean> means;
  for (const auto& [suite, sum] : sums) {
    const auto& [count, logarithms] = sum;
    means.push_back({suite, count, 100 * std::expm1(logarithms / static_cast<double>(count))});
  }
  return means;
}

}  // namespace

std::int64_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(cases, verdict, &ComparedCase::verdict);
}

bool Comparison::fails_only_while_disturbed() const {
  return exit_code() == ExitCode::verdict && problems.empty() &&
         std::ranges::all_of(cases, [&](const ComparedCase& compared) {
           return !fails(compared.verdict, options.strict) ||
                  (compared.verdict == Verdict::slower && compared.new_is_disturbed);
         });
}

ExitCode Comparison::exit_code() const {
  const bool any_fails = std::ranges::any_of(
      cases, [&](const ComparedCase& compared) { return fails(compared.verdict, options.strict); });
  return any_fails || !problems.empty() ? ExitCode::verdict : ExitCode::done;
}

Comparison compare(const std::vector<Results>& base, const std::vector<Results>& next,
                   const CompareOptions& options) {
  if (base.empty() || next.empty()) {
    throw UsageError("a side of the comparison holds no results");
  }
  Comparison comparison{.options = options, .floor_us = options.floor_us.value_or(0)};
  const Files next_files = files_of(next);
  const auto matches = match_models(files_of(base), next_files, options.allow_other_gpu);
  std::set<const Results*> used;
  for (const Match& whole : matches) {
    const LatestRuns latest(whole.next, comparison.notes);
    const Match match{whole.base, latest.files};
    std::vector<MatchedCase> cases = match_cases(match, options.subset);
    require_something_to_compare(match, cases, options);
    comparison.options.paired = options.paired || measured_in_pairs(match);
    comparison.options.typical_noise = typical_noise(cases);
    add_unmended(unmended_cases(match.base, latest.outdated, comparison.options), cases);
    for (const MatchedCase& matched : cases) {
      comparison.cases.push_back(compare_case(matched, comparison.options));
      note_runs_left_out(matched, comparison.cases.back(), comparison.notes);
      note_stall_of_base(matched, comparison.cases.back(), comparison.notes);
      comparison.floor_us = std::max(comparison.floor_us, comparison.cases.back().floor_us);
      if (matches.size() > 1) {
        comparison.cases.back().device = model_among(*matched.context, next_files);
      }
    }
    add_file_findings(match, comparison);
    note_absent_metrics(cases, comparison.notes);
    note_capped_cases(match, comparison);
    used.insert(match.base.begin(), match.base.end());
    used.insert(whole.next.begin(), whole.next.end());
  }
  note_unused_files(base, used, comparison);
  note_unused_files(next, used, comparison);
  add_replaced_models(base, next, used, comparison);
  add_failures_of_unused_files(next, used, comparison);
  note_idle_acceptances(comparison);
  note_lack_of_spread(comparison);
  note_changes_below_floor(comparison);
  std::ranges::sort(comparison.problems);  // --between finds each of them on both sides
  const auto repeats = std::ranges::unique(comparison.problems);
  comparison.problems.erase(repeats.begin(), repeats.end());
  std::ranges::stable_sort(comparison.cases, {}, [](const ComparedCase& compared) {
    return std::pair(compared.verdict, compared.change ? -compared.change->percent() : HUGE_VAL);
  });
  comparison.suites = suite_means(comparison.cases);
  return comparison;
}

}  // namespace gpubench
