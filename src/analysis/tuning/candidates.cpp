#include "src/analysis/tuning/candidates.hpp"

#include <algorithm>
#include <cmath>

#include "src/analysis/pair_changes.hpp"
#include "src/analysis/time_verdict.hpp"
#include "src/model/attempts.hpp"
#include "src/model/case_id.hpp"

namespace gpubench {
namespace {

constexpr std::size_t finalist_count = 5;
constexpr std::size_t min_confirmations = 3;
constexpr std::size_t max_confirmations = 7;
// Three pairs say little about their own spread, so an early gain must lie far outside its
// interval.
constexpr double early_gain_margins = 2;

double mean_log_time(const std::vector<CaseResult>& attempts) {
  double sum = 0;
  for (const CaseResult& attempt : attempts) {
    sum += std::log(attempt.time_us->median);
  }
  return attempts.empty() ? HUGE_VAL : sum / static_cast<double>(attempts.size());
}

}  // namespace

double drift_between(const Times& first, const Times& again) {
  constexpr double min_factor = 1.02;
  const auto is_above = [](const Times& high, const Times& low) {
    return low.median > 0 && high.median > min_factor * low.median && high.min > low.max;
  };
  return is_above(first, again) || is_above(again, first) ? again.median / first.median : 1;
}

std::optional<double> TunedPoint::race_us() const {
  if (const auto kept = race.counters.find(race_counter); kept != race.counters.end()) {
    return kept->second.value;
  }
  return race.has_failed() || !race.time_us ? std::nullopt : std::optional(race.time_us->median);
}

CaseResult TunedPoint::outcome() const {
  if (!late_loss && finals.empty()) {
    return race;
  }
  CaseResult result =
      late_loss ? *late_loss : combined(confirmations.empty() ? finals : confirmations);
  result.counters[race_counter] = {.value = race_us().value(), .unit = "µs"};
  result.finished_after_us = race.finished_after_us;
  return result;
}

const TunedPoint* WorkloadSearch::find(const Point& point) const {
  const auto position = positions.find(identity("", "", point));
  return position == positions.end() ? nullptr : &points[position->second];
}

const TunedPoint* WorkloadSearch::valid_default() const {
  const TunedPoint* point = find(space.default_point());
  return point != nullptr && point->is_valid() ? point : nullptr;
}

TunedPoints WorkloadSearch::ranking() const {
  TunedPoints ranked;
  for (const TunedPoint& point : points) {
    if (point.is_valid()) {
      ranked.push_back(&point);
    }
  }
  const auto is_unchecked = [](const TunedPoint* point) { return !point->race.checked; };
  if (!std::ranges::all_of(ranked, is_unchecked)) {
    std::erase_if(ranked, is_unchecked);
  }
  std::ranges::stable_sort(ranked, {}, &TunedPoint::race_us);
  return ranked;
}

TunedPoints WorkloadSearch::finalists() const {
  TunedPoints chosen = ranking();
  chosen.resize(std::min(chosen.size(), finalist_count));
  if (const TunedPoint* start = valid_default();
      start != nullptr && std::ranges::count(chosen, start) == 0) {
    chosen.push_back(start);
  }
  return chosen;
}

const TunedPoint* WorkloadSearch::winner() const {
  const TunedPoints chosen = finalists();
  return chosen.empty() ? nullptr : std::ranges::min(chosen, {}, [](const TunedPoint* point) {
    return mean_log_time(point->finals);
  });
}

std::vector<WorkloadGroup> by_benchmark(const std::vector<WorkloadSearch>& workloads) {
  std::vector<WorkloadGroup> groups;
  for (auto first = workloads.begin(); first != workloads.end();) {
    const auto end = std::find_if(first, workloads.end(), [&](const WorkloadSearch& other) {
      const CaseSpec& own = first->space.workload;
      return other.space.workload.suite != own.suite ||
             other.space.workload.benchmark != own.benchmark;
    });
    groups.emplace_back(first, end);
    first = end;
  }
  return groups;
}

std::vector<Point> shared_leaders(WorkloadGroup group) {
  // A place counts half as much as the one before it.
  std::vector<std::pair<Point, double>> scored;
  for (const WorkloadSearch& workload : group) {
    double score = 1;
    for (const TunedPoint* finalist : workload.finalists()) {
      const auto known =
          std::ranges::find(scored, finalist->point, &std::pair<Point, double>::first);
      (known == scored.end() ? scored.emplace_back(finalist->point, 0) : *known).second += score;
      score /= 2;
    }
  }
  std::ranges::stable_sort(scored, std::greater(), &std::pair<Point, double>::second);
  std::vector<Point> leaders;
  for (std::size_t i = 0; i < std::min(scored.size(), max_shared_leaders); ++i) {
    leaders.push_back(scored[i].first);
  }
  return leaders;
}

std::optional<Point> best_for_all(WorkloadGroup group) {
  std::vector<bool> is_checked;
  for (const WorkloadSearch& workload : group) {
    const TunedPoints ranked = workload.ranking();
    is_checked.push_back(!ranked.empty() && ranked.front()->race.checked);
  }
  std::optional<Point> best;
  double best_sum = HUGE_VAL;
  for (const TunedPoint* candidate : group.front().ranking()) {
    double sum = 0;
    for (std::size_t i = 0; i < group.size(); ++i) {
      const TunedPoint* point = group[i].find(candidate->point);
      const bool competes =
          point != nullptr && point->is_valid() && point->race.checked == is_checked[i];
      sum += competes ? std::log(point->race_us().value()) : HUGE_VAL;
    }
    if (sum < best_sum) {
      best_sum = sum;
      best = candidate->point;
    }
  }
  return best;
}

std::optional<Gain> gain_of(const std::vector<CaseResult>& base,
                            const std::vector<CaseResult>& next, const CompareOptions& options) {
  CompareOptions paired = options;
  paired.paired = true;
  const CaseResult before = combined(base);
  const CaseResult after = combined(next);
  const CaseVerdict judged = judge_times({&before}, {&after}, options.threshold_percent, paired);
  if (!judged.change) {
    return std::nullopt;
  }
  Gain gain{.percent = judged.change->percent(),
            .margin_percent = judged.change->percent_of_base(judged.change->margin_us.value_or(0)),
            .is_faster = judged.verdict == Verdict::faster,
            .is_slower = judged.verdict == Verdict::slower,
            .is_disturbed = std::ranges::all_of(base, &CaseResult::was_disturbed) ||
                            std::ranges::all_of(next, &CaseResult::was_disturbed)};
  // Where the noise is far above its model, compare takes much of it for outliers, and its interval
  // is too narrow. That of the pairs' own spread is not.
  if (const PairChanges pairs(base, next, ""); pairs.count() > 0) {
    gain.margin_percent = std::max(gain.margin_percent, (100 + gain.percent) * pairs.margin());
    gain.is_faster = gain.is_faster && pairs.differs(0) && -gain.percent > gain.margin_percent;
  }
  const bool is_clear = -gain.percent > early_gain_margins * gain.margin_percent ||
                        gain.percent - gain.margin_percent > -options.threshold_percent;
  gain.is_settled =
      next.size() >= max_confirmations || (next.size() >= min_confirmations && is_clear);
  return gain;
}

}  // namespace gpubench
