#include "src/analysis/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <gpubench/detail/text.hpp>
#include <gpubench/detail/units.hpp>

#include "src/analysis/time_verdict.hpp"

namespace gpubench {
namespace {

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

void accept(CaseVerdict& judged) {
  judged.verdict = Verdict::accepted;
  judged.reason = "";
  judged.needs_retest = false;
}

void judge_metrics(CaseVerdict& judged, const std::string& id, const CompareOptions& options) {
  std::vector<std::string> worse;
  for (const MetricChange& metric : judged.metrics) {
    if (!metric.is_worse) {
      continue;
    }
    if (accepts_metric(options.acceptances, id, metric.name, metric.percent())) {
      judged.verdict = std::min(judged.verdict, Verdict::accepted);
      continue;
    }
    judged.verdict = std::min(judged.verdict, Verdict::slower);
    judged.needs_retest = true;
    worse.push_back(fmt::format("{} is worse: {} → {}{}{}", metric.name, figure_text(metric.base),
                                figure_text(metric.next), metric.unit.empty() ? "" : " ",
                                metric.unit));
  }
  if (!worse.empty()) {
    judged.reason = fmt::format("{}{}{}", fmt::join(worse, "; "),
                                judged.reason.empty() ? "" : "; of the time: ", judged.reason);
  }
}

// Those of one revision: the wanted one if there is any, else the highest.
Entries of_one_revision(Entries entries, std::optional<std::int64_t> wanted) {
  if (std::ranges::count(entries, wanted, &CaseResult::revision) == 0) {
    wanted = std::ranges::max(entries, {}, &CaseResult::revision)->revision;
  }
  std::erase_if(entries, [&](const CaseResult* result) { return result->revision != wanted; });
  return entries;
}

CaseVerdict judge_timed(const Entries& all_base, const Entries& all_next, double threshold,
                        const CompareOptions& options) {
  const Entries next = of_one_revision(all_next, std::nullopt);
  const Entries base = of_one_revision(all_base, next.front()->revision);
  const std::string& id = next.front()->id;
  CaseVerdict judged = judge_times(base, next, threshold, options);
  if (!judged.change) {
    return judged;
  }
  if (fails(judged.verdict, true) &&
      accepts_time(options.acceptances, id, judged.change->percent())) {
    accept(judged);
  }
  judged.metrics = metric_changes(base, next, threshold, *judged.change);
  judge_metrics(judged, id, options);
  return judged;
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
    return with_cause(
        is_ok(*failed) && (*failed)->reason_code.empty() ? "missed its target" : "failed in NEW",
        **failed);
  }
  const auto checked = [](const CaseResult* result) { return is_ok(result) && result->checked; };
  const auto unchecked = [](const CaseResult* result) { return is_ok(result) && !result->checked; };
  if (std::ranges::any_of(base, checked) && std::ranges::any_of(next, unchecked)) {
    return "checked in BASE but not in NEW; run it without --no-check, and see to its warnings";
  }
  return std::nullopt;
}

CaseVerdict judge_case(const Entries& base, const Entries& next, const CompareOptions& options) {
  const std::string& id = (next.empty() ? base : next).front()->id;
  const double threshold = options.threshold_for(id);
  const Entries timed_base = timed_entries(base);
  const Entries timed_next = timed_entries(next);
  CaseVerdict judged = timed_base.empty() || timed_next.empty()
                           ? judge_presence(base, next)
                           : judge_timed(timed_base, timed_next, threshold, options);
  if (judged.verdict == Verdict::missing && std::ranges::none_of(next, is_ok) &&
      accepts_removal(options.acceptances, id)) {
    accept(judged);
  }
  if (const auto cause = failure(base, next)) {
    judged = {.verdict = Verdict::failed,
              .reason = *cause,
              .change = judged.change,
              .floor_us = judged.floor_us,
              .metrics = judged.metrics};
  }
  judged.threshold_percent = threshold;
  return judged;
}

}  // namespace gpubench
