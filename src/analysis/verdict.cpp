#include "src/analysis/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/analysis/comparable.hpp"

namespace gpubench {
namespace {

// No timer resolves less, and no ratio can be formed with zero.
constexpr double min_time_us = 1e-9;

bool is_ok(const CaseResult* result) {
  return result->status == Status::ok;
}

bool is_timed(const CaseResult* result) {
  return is_ok(result) && result->time_us;
}

std::string with_cause(const std::string& what, const CaseResult& result) {
  const std::string& cause = result.reason.empty() ? result.reason_code : result.reason;
  return cause.empty() ? what : what + ": " + cause;
}

// For a case that one side, or both, did not time.
CaseVerdict judge_presence(const Entries& base, const Entries& next) {
  const bool ran_before = std::ranges::any_of(base, is_ok);
  const bool failed_before = std::ranges::any_of(base, &CaseResult::has_failed);
  if (next.empty()) {
    return ran_before || failed_before
               ? CaseVerdict{Verdict::missing, "absent from NEW"}
               : CaseVerdict{Verdict::same, "skipped in BASE and absent from NEW"};
  }
  if (std::ranges::none_of(next, is_ok)) {
    const std::string skipped = with_cause("skipped in NEW", *next.front());
    if (ran_before || base.empty()) {
      return {ran_before ? Verdict::missing : Verdict::added, skipped};
    }
    return failed_before ? CaseVerdict{Verdict::unclear,
                                       "failed in BASE and " + skipped + "; run it elsewhere"}
                         : CaseVerdict{Verdict::same, "skipped on both sides"};
  }
  if (std::ranges::any_of(base, is_timed)) {
    return {Verdict::missing, "not timed in NEW; run it without --check-only or --profile"};
  }
  if (ran_before && std::ranges::none_of(next, is_timed)) {
    return {Verdict::same, "timed on neither side"};
  }
  return {Verdict::added, base.empty() ? "" : "not timed in BASE"};
}

Runs all_runs(const Entries& entries) {
  Runs runs;
  for (const CaseResult* result : entries) {
    std::ranges::copy(runs_of(*result), std::back_inserter(runs));
  }
  return runs;
}

Runs undisturbed(Runs runs) {
  std::erase_if(runs, [](const Run& run) { return run.disturbed; });
  return runs;
}

// From the undisturbed pairs, if there are at least two.
std::optional<Change> change_of_pairs(Runs base, Runs next, ProcessNoise noise) {
  if (base.size() != next.size()) {
    return std::nullopt;
  }
  for (std::size_t i = 0; i < base.size(); ++i) {
    base[i].disturbed = base[i].disturbed || next[i].disturbed;
    next[i].disturbed = base[i].disturbed;
  }
  base = undisturbed(base);
  next = undisturbed(next);
  return base.size() < 2 ? std::nullopt : std::optional(paired_change(base, next, noise));
}

CaseVerdict judge_change(const Change& change, double tolerance_us) {
  const double difference = change.difference_us();
  const bool beyond_tolerance = std::abs(difference) > tolerance_us;
  if (beyond_tolerance && std::abs(difference) > change.margin_us.value_or(0)) {
    return {.verdict = difference > 0 ? Verdict::slower : Verdict::faster,
            .change = change,
            .needs_retest = difference > 0};
  }
  if (!beyond_tolerance &&
      difference + change.measured_margin_us <= hidden_tolerances * tolerance_us) {
    return {.verdict = Verdict::same, .change = change};
  }
  const char* doubt =
      beyond_tolerance ? "the change is within the noise" : "the noise could hide a slowdown";
  return {.verdict = Verdict::unclear,
          .reason = fmt::format("{}; repeat the run and compare folders of runs", doubt),
          .change = change,
          .needs_retest = true};
}

CaseVerdict judge_runs(const Runs& base, const Runs& next, ProcessNoise noise, double threshold,
                       double floor_us, bool is_paired) {
  const auto is_zero = [](const Run& run) { return run.median_us < min_time_us; };
  if (std::ranges::any_of(base, is_zero) || std::ranges::any_of(next, is_zero)) {
    return {Verdict::unclear, "a time is zero; give the case more work to do"};
  }
  const Runs quiet_base = undisturbed(base);
  const Runs quiet_next = undisturbed(next);
  if (quiet_base.empty() || quiet_next.empty()) {
    return {.verdict = Verdict::unclear,
            .reason = fmt::format("throttling or another process disturbed it in {}; "
                                  "measure that side again on a cool, idle GPU",
                                  quiet_base.empty() ? "BASE" : "NEW"),
            .change = independent_change(base, next, noise),
            .needs_retest = !quiet_base.empty()};
  }
  const auto paired = is_paired ? change_of_pairs(base, next, noise) : std::nullopt;
  const Change change = paired ? *paired : independent_change(quiet_base, quiet_next, noise);
  if (base == next) {  // one measurement, copied: its noise cannot hide anything
    return {.verdict = Verdict::same, .change = change};
  }
  return judge_change(change, std::max(threshold / 100 * change.base_us, floor_us));
}

// An unblocked sample includes the host's launch delay, which could be all of a small change.
CaseVerdict allowing_for_launch_delay(CaseVerdict judged) {
  constexpr double max_delay_us = 10;
  if (judged.verdict == Verdict::slower || judged.verdict == Verdict::faster) {
    judged.reason = "only one side could be timed behind the blocking kernel";
    if (std::abs(judged.change->difference_us()) <= max_delay_us) {
      judged.verdict = Verdict::unclear;
      judged.reason += "; see whether the body now waits on the device, or measure again";
    }
  }
  return judged;
}

CaseVerdict judge_times(const Entries& base, const Entries& next, double threshold,
                        const CompareOptions& options) {
  const CaseResult& first = *base.front();
  std::optional<std::int64_t> other_revision;
  bool blocking_differs = false;
  ProcessNoise noise{};
  for (const Entries* side : {&base, &next}) {
    for (const CaseResult* result : *side) {
      if (result->revision == first.revision) {
        require_same_method(first, *result);
      }
      const ProcessNoise own = process_noise(*result);
      noise = {std::max(noise.relative, own.relative),
               std::max(noise.absolute_us, own.absolute_us)};
      blocking_differs = blocking_differs || result->was_unblocked() != first.was_unblocked();
      other_revision = result->revision != first.revision ? result->revision : other_revision;
    }
  }
  if (other_revision) {
    return {Verdict::unclear,
            fmt::format("the benchmark's work changed (revision {} to {}); accept the new time "
                        "with gpubench baseline update",
                        first.revision, *other_revision)};
  }
  const std::string timer = first.method ? first.method->timer : "";
  CaseVerdict judged = judge_runs(all_runs(base), all_runs(next), noise, threshold,
                                  options.floor_for(timer), options.paired);
  judged.is_hidden_by_floor = timer == "events" && judged.verdict == Verdict::same &&
                              std::abs(judged.change->percent()) > threshold;
  return blocking_differs ? allowing_for_launch_delay(judged) : judged;
}

}  // namespace

Entries timed_entries(const Entries& entries) {
  Entries timed;
  std::ranges::copy_if(entries, std::back_inserter(timed), is_timed);
  return timed;
}

std::optional<std::string> failure(const Entries& base, const Entries& next) {
  if (const auto failed = std::ranges::find_if(next, &CaseResult::has_failed);
      failed != next.end()) {
    return with_cause(is_ok(*failed) ? "missed its target" : "failed in NEW", **failed);
  }
  const auto checked = [](const CaseResult* result) { return is_ok(result) && result->checked; };
  const auto unchecked = [](const CaseResult* result) { return is_ok(result) && !result->checked; };
  if (std::ranges::any_of(base, checked) && std::ranges::any_of(next, unchecked)) {
    return "checked in BASE but not in NEW; run it without --no-check";
  }
  return std::nullopt;
}

CaseVerdict judge_case(const Entries& base, const Entries& next, const CompareOptions& options) {
  const double threshold = options.threshold_for((next.empty() ? base : next).front()->id);
  const Entries timed_base = timed_entries(base);
  const Entries timed_next = timed_entries(next);
  CaseVerdict judged = timed_base.empty() || timed_next.empty()
                           ? judge_presence(base, next)
                           : judge_times(timed_base, timed_next, threshold, options);
  if (const auto cause = failure(base, next)) {
    judged = {Verdict::failed, *cause, judged.change};
  }
  judged.threshold_percent = threshold;
  return judged;
}

}  // namespace gpubench
