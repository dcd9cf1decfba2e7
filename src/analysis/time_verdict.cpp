#include "src/analysis/time_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/analysis/comparable.hpp"

namespace gpubench {
namespace {

// No timer resolves less, and no ratio can be formed with zero.
constexpr double min_time_us = 1e-9;

// An unblocked sample includes the host's launch delay.
constexpr double max_launch_delay_us = 10;

Runs all_runs(const Entries& entries, bool by_mean, double scale) {
  Runs runs;
  for (const CaseResult* result : entries) {
    for (const Run& run : runs_of(*result, by_mean)) {
      runs.push_back({run.median_us * scale,
                      run.error_us ? std::optional(*run.error_us * scale) : std::nullopt,
                      run.disturbed, run.fastest_us * scale});
    }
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

// What the fastest samples take in more than half of the runs.
double fastest_us(Runs runs) {
  std::ranges::sort(runs, {}, &Run::fastest_us);
  return runs[(runs.size() - 1) / 2].fastest_us;
}

CaseVerdict judge_change(const Change& change, double tolerance_us) {
  const double difference = change.difference_us();
  const bool beyond_tolerance = std::abs(difference) > tolerance_us;
  const bool within_base =
      change.new_us >= change.base_low_us && change.new_us <= change.base_high_us;
  if (beyond_tolerance && !within_base && std::abs(difference) > change.margin_us.value_or(0)) {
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

void make_unclear(CaseVerdict& judged, std::string reason) {
  judged.verdict = Verdict::unclear;
  judged.reason = std::move(reason);
}

class TimeJudge {
 public:
  TimeJudge(const Entries& base, const Entries& next, double threshold_percent,
            const CompareOptions& options)
      : first_base_(*base.front()),
        first_next_(*next.front()),
        threshold_percent_(threshold_percent),
        is_paired_(options.paired) {
    bool by_mean = false;
    for (const Entries* side : {&base, &next}) {
      for (const CaseResult* result : *side) {
        require_same_method(has_other_revision() ? *side->front() : first_base_, *result);
        const ProcessNoise own = process_noise(*result);
        noise_ = {std::max(noise_.relative, own.relative),
                  std::max(noise_.absolute_us, own.absolute_us),
                  options.floor_us.value_or(std::max(noise_.floor_us, own.floor_us))};
        by_mean = by_mean || result->median_is_mean;
      }
    }
    if (const auto typical = options.typical_noise.find(first_base_.suite);
        typical != options.typical_noise.end() && !is_paired_) {
      noise_.relative = std::max(noise_.relative, typical->second);
    }
    gains_launch_delay_ = std::ranges::any_of(next, &CaseResult::was_unblocked) &&
                          !std::ranges::all_of(base, &CaseResult::was_unblocked);
    loses_launch_delay_ = std::ranges::any_of(base, &CaseResult::was_unblocked) &&
                          !std::ranges::all_of(next, &CaseResult::was_unblocked);
    work_ratio_ = has_other_revision() ? work_ratio(first_base_, first_next_) : std::nullopt;
    base_ = all_runs(base, by_mean, work_ratio_.value_or(1));
    next_ = all_runs(next, by_mean, 1);
  }

  CaseVerdict verdict() const {
    const auto is_zero = [](const Run& run) { return run.median_us < min_time_us; };
    if (std::ranges::any_of(base_, is_zero) || std::ranges::any_of(next_, is_zero)) {
      return {Verdict::unclear, "a time is zero; give the case more work to do"};
    }
    CaseVerdict judged = by_statistics();
    allow_for_launch_delay(judged);
    allow_for_revision(judged);
    const bool is_large = is_large_slowdown(*judged.change);
    if (judged.verdict == Verdict::unclear && is_large) {
      fail_as_large(judged);
    }
    judged.is_large_slowdown = is_large;
    judged.new_is_disturbed = undisturbed(next_).empty();
    judged.floor_us = noise_.floor_us;
    judged.is_hidden_by_floor = judged.verdict == Verdict::same && first_next_.method &&
                                first_next_.method->timer == "events" &&
                                first_next_.tool_command.empty() &&
                                std::abs(judged.change->percent()) > threshold_percent_;
    return judged;
  }

 private:
  bool has_other_revision() const { return first_base_.revision != first_next_.revision; }

  double tolerance_us(const Change& change) const {
    return std::max(threshold_percent_ / 100 * change.base_us, noise_.floor_us);
  }

  static Runs best_of(const Runs& runs) {
    Runs quiet = undisturbed(runs);
    return quiet.empty() ? runs : quiet;
  }

  CaseVerdict by_statistics() const {
    const auto paired = is_paired_ ? change_of_pairs(base_, next_, noise_) : std::nullopt;
    const Change change =
        paired ? *paired : independent_change(best_of(base_), best_of(next_), noise_);
    const bool base_is_disturbed = undisturbed(base_).empty();
    if (base_is_disturbed || undisturbed(next_).empty()) {
      return {.verdict = Verdict::unclear,
              .reason = fmt::format("throttling or another process disturbed it in {}; "
                                    "measure that side again on a cool, idle GPU",
                                    undisturbed(next_).empty() ? "NEW" : "BASE"),
              .change = change,
              .needs_retest = !base_is_disturbed};
    }
    if (base_ == next_) {  // one measurement, copied: its noise cannot hide anything
      return {.verdict = Verdict::same, .change = change};
    }
    return judge_change(change, tolerance_us(change));
  }

  void allow_for_launch_delay(CaseVerdict& judged) const {
    if ((judged.verdict == Verdict::slower && gains_launch_delay_) ||
        (judged.verdict == Verdict::faster && loses_launch_delay_)) {
      judged.reason = "only one side could be timed behind the blocking kernel";
      if (std::abs(judged.change->difference_us()) <= max_launch_delay_us) {
        make_unclear(
            judged,
            judged.reason + "; see whether the body now waits on the device, or measure again");
      }
    }
  }

  void allow_for_revision(CaseVerdict& judged) const {
    if (!has_other_revision()) {
      return;
    }
    const std::string what =
        fmt::format("the benchmark's work changed (revision {} to {}){}", first_base_.revision,
                    first_next_.revision,
                    work_ratio_ ? ", and BASE is scaled to the declared work of NEW" : "");
    if (work_ratio_ && !fails(judged.verdict, true)) {
      judged.reason = what;
      return;
    }
    make_unclear(judged, what + "; if that is meant, use --accept or gpubench baseline update");
    judged.needs_retest = false;
  }

  bool is_large_slowdown(const Change& change) const {
    const double fastest = fastest_us(best_of(next_));
    return fastest >= large_slowdown * change.base_us && fastest > change.base_high_us &&
           fastest - change.base_us > tolerance_us(change);
  }

  void fail_as_large(CaseVerdict& judged) const {
    judged.verdict = Verdict::slower;
    judged.reason = fmt::format(
        "even its fastest samples take {:.2f} times the baseline's time, though {}",
        fastest_us(best_of(next_)) / judged.change->base_us,
        judged.reason.starts_with("the change is") || judged.reason.starts_with("the noise")
            ? "it is noisy; measure it again on an idle machine"
            : judged.reason);
    judged.needs_retest = true;
  }

  const CaseResult& first_base_;
  const CaseResult& first_next_;
  double threshold_percent_;
  bool is_paired_;
  ProcessNoise noise_{};
  bool gains_launch_delay_;
  bool loses_launch_delay_;
  std::optional<double> work_ratio_;
  Runs base_;
  Runs next_;
};

}  // namespace

CaseVerdict judge_times(const Entries& base, const Entries& next, double threshold_percent,
                        const CompareOptions& options) {
  return TimeJudge(base, next, threshold_percent, options).verdict();
}

}  // namespace gpubench
