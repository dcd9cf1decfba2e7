#include "src/driver/tuning/tuning_schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <gpubench/detail/units.hpp>

#include "src/model/axis_values.hpp"
#include "src/model/case_id.hpp"

namespace gpubench {
namespace {

constexpr double race_cutoff = 1.05;  // times the leader's time
constexpr std::int64_t races_between_controls = 20;
constexpr std::size_t final_rounds = 2;
constexpr std::int64_t max_skipped_points = 1000;  // in a row

double finish_s(const CaseResult& result) {
  return result.finished_after_us.value_or(0) / 1e6;
}

// The default, the final's winner, and the point for all workloads, each once.
TunedPoints contenders_of(const WorkloadSearch& workload, const std::optional<Point>& shared) {
  TunedPoints points;
  for (const TunedPoint* point :
       {workload.valid_default(), workload.winner(), shared ? workload.find(*shared) : nullptr}) {
    if (point != nullptr && std::ranges::count(points, point) == 0) {
      points.push_back(point);
    }
  }
  return points;
}

bool are_confirmed(const TunedPoints& points, const CompareOptions& options) {
  return std::ranges::all_of(points, [&](const TunedPoint* point) {
    if (point == points.front() || point->confirmations.empty()) {
      return point == points.front();
    }
    const auto gain = gain_of(points.front()->confirmations, point->confirmations, options);
    return !gain || gain->is_settled;
  });
}

}  // namespace

TuningSchedule::TuningSchedule(RunInProgress& run, const std::vector<SearchSpace>& spaces,
                               Options options)
    : run_(run), options_(std::move(options)) {
  for (const SearchSpace& space : spaces) {
    workloads_.push_back({space});
  }
  std::ranges::stable_sort(workloads_, {}, [](const WorkloadSearch& workload) {
    return std::tie(workload.space.workload.suite, workload.space.workload.benchmark);
  });
  for (const CaseResult& earlier : run.results().cases) {
    earlier_durations_s_[earlier.id] = std::max(0.0, finish_s(earlier) - last_finish_s_);
    last_finish_s_ = std::max(last_finish_s_, finish_s(earlier));
  }
}

std::optional<Round> TuningSchedule::next_round() {
  // A finalist that fails gives its place to the next, so the last two stages may alternate.
  for (const auto stage : {&TuningSchedule::search_round, &TuningSchedule::sharing_round,
                           &TuningSchedule::final_round, &TuningSchedule::confirmation_round}) {
    if (std::optional<Round> round = (this->*stage)()) {
      return round;
    }
  }
  for (const WorkloadSearch& workload : workloads_) {
    for (const TunedPoint& point : workload.points) {
      if (point.late_loss || !point.finals.empty()) {
        run_.keep(point.outcome());
      }
    }
  }
  return std::nullopt;
}

void TuningSchedule::record(const Step& step, const CaseResult& result) {
  if (stage_ == Stage::search || stage_ == Stage::sharing) {
    spent_s_ += finish_s(result) - std::exchange(last_finish_s_, finish_s(result));
    if (searching_ && searching_->control != nullptr && step.spec == &searching_->control->race) {
      take_control(result);
      return;
    }
    CaseResult raced = result;
    if (searching_ && raced.time_us && !raced.has_failed()) {
      ++searching_->races_since_control;
      if (searching_->drift != 1) {
        raced.counters[race_counter] = {raced.time_us->median / searching_->drift, "µs"};
      }
    }
    run_.keep(raced);
    take_race(raced);
    return;
  }
  TunedPoint& point = *by_spec_.at(step.spec);
  if (result.has_failed() || !result.time_us) {
    point.late_loss = result;
  } else {
    (stage_ == Stage::final ? point.finals : point.confirmations).push_back(result);
  }
}

std::optional<Round> TuningSchedule::search_round() {
  for (; searched_ < workloads_.size(); ++searched_) {
    WorkloadSearch& workload = workloads_[searched_];
    if (!searching_) {
      // What a workload leaves of its share goes to the later ones.
      const double share_s = (options_.budget.seconds.value_or(0) - spent_s_) /
                             static_cast<double>(workloads_.size() - searched_);
      const auto start = workload.space.indices_of(workload.space.default_point());
      searching_ = {.order = LocalSearch(workload.space, start, options_.seed),
                    .deadline_s = spent_s_ + share_s,
                    .needs_default = !start};
    }
    if (std::optional<Round> round = next_race(workload)) {
      return round;
    }
    searching_.reset();
  }
  return std::nullopt;
}

std::optional<Round> TuningSchedule::next_race(WorkloadSearch& workload) {
  Searching& searching = searching_.value();
  const SearchSpace& space = workload.space;
  if (searching.races_since_control >= races_between_controls) {
    searching.races_since_control = 0;
    return Round{.steps = {{&run_, &searching.control->race, "drift", max_time_us}},
                 .counts_steps = false};
  }
  if (searching.needs_default) {
    if (const auto spec = case_of(workload, space.default_point())) {
      if (auto round = race({&workload, space.default_point(), *spec}, "default")) {
        return round;
      }
    }
    searching.needs_default = false;
  }
  while (searching.ruled_out < max_ruled_out_points && searching.skipped < max_skipped_points) {
    const std::optional<PointIndices> indices = searching.order.next();
    if (!indices) {
      workload.is_exhausted = true;
      break;
    }
    const Point point = space.point_at(*indices);
    const std::optional<CaseSpec> spec = case_of(workload, point);
    if (!spec || joins_known_case(workload, point, *spec)) {
      ++searching.ruled_out;
      searching.order.record(spec ? workload.find(point)->race_us() : std::nullopt);
      continue;
    }
    if (is_over_budget(workload)) {
      break;
    }
    if (auto round = race({&workload, point, *spec}, search_title(workload))) {
      return round;
    }
  }
  return std::nullopt;
}

std::string TuningSchedule::search_title(const WorkloadSearch& workload) const {
  const SearchSpace& space = workload.space;
  const Budget& budget = options_.budget;
  std::string title = workloads_.size() > 1
                          ? fmt::format("workload {}/{}, ", searched_ + 1, workloads_.size())
                          : "";
  title += fmt::format(
      "point {}/{:.0f}", workload.tried + 1,
      budget.points ? std::min(static_cast<double>(*budget.points), space.size()) : space.size());
  if (budget.seconds) {
    title += fmt::format(", {:.0f}/{:g} s", spent_s_, *budget.seconds);
  }
  if (leader_us_.contains(&workload)) {
    title += ", best " + time_text(leader_us_.at(&workload));
  }
  return title;
}

// However short the time, two points are tried. The result file must have room for all workloads.
bool TuningSchedule::is_over_budget(const WorkloadSearch& workload) const {
  if (workload.points.size() + max_shared_leaders >= max_cases / workloads_.size()) {
    return true;
  }
  return options_.budget.points ? workload.tried >= *options_.budget.points
                                : workload.tried >= 2 && spent_s_ >= searching_.value().deadline_s;
}

std::optional<CaseSpec> TuningSchedule::case_of(const WorkloadSearch& workload,
                                                const Point& point) {
  CaseSpec wanted = workload.space.workload;
  wanted.params = workload.space.params_at(point);
  return run_.worker().case_at(wanted, options_.selection);
}

// Points that differ only along an axis which their cases lack are one case.
bool TuningSchedule::joins_known_case(WorkloadSearch& workload, const Point& point,
                                      const CaseSpec& spec) {
  const auto known = positions_by_id_.find({&workload, spec.id});
  if (known != positions_by_id_.end()) {
    workload.positions[identity("", "", point)] = known->second;
  }
  return known != positions_by_id_.end();
}

// Nothing if an earlier run or another workload has raced the case.
std::optional<Round> TuningSchedule::race(Entry entry, const std::string& title) {
  const Entry& entered = entry_.emplace(std::move(entry));
  if (const CaseResult* earlier = run_.finished(entered.spec.id)) {
    spent_s_ += earlier_durations_s_[earlier->id];
    take_race(*earlier);
    return std::nullopt;
  }
  const auto leader = leader_us_.find(entered.workload);
  const double drift = searching_ ? searching_->drift : 1;
  const double cutoff_us =
      leader == leader_us_.end() ? max_time_us : race_cutoff * drift * leader->second;
  return Round{.steps = {{&run_, &entered.spec, title, cutoff_us}}, .counts_steps = false};
}

void TuningSchedule::take_control(const CaseResult& result) {
  if (result.time_us && !result.has_failed()) {
    searching_->drift = drift_between(*searching_->control->race.time_us, *result.time_us);
  }
}

void TuningSchedule::take_race(const CaseResult& result) {
  WorkloadSearch& workload = *entry_.value().workload;
  workload.positions[identity("", "", entry_->point)] = workload.points.size();
  positions_by_id_[{&workload, result.id}] = workload.points.size();
  TunedPoint& point = workload.points.emplace_back(TunedPoint{entry_->point, result});
  by_spec_[&point.race] = &point;
  const std::optional<double> time_us = point.race_us();
  if (time_us) {
    double& leader_us = leader_us_.try_emplace(&workload, *time_us).first->second;
    leader_us = std::min(leader_us, *time_us);
    if (searching_ && searching_->control == nullptr && point.is_valid()) {
      searching_->control = &point;
    }
  }
  if (!searching_ || std::exchange(searching_->needs_default, false)) {
    return;
  }
  const bool was_skipped = result.status == Status::skipped && !time_us;
  workload.tried += was_skipped ? 0 : 1;
  searching_->skipped = was_skipped ? searching_->skipped + 1 : 0;
  searching_->ruled_out = 0;
  searching_->order.record(time_us);
}

std::optional<Round> TuningSchedule::sharing_round() {
  if (stage_ == Stage::search) {
    stage_ = Stage::sharing;
    auto workload = workloads_.begin();
    for (const WorkloadGroup group : by_benchmark(workloads_)) {
      const std::vector<Point> leaders = shared_leaders(group);
      for (const auto end = workload + std::ssize(group); workload != end; ++workload) {
        for (const Point& leader : leaders) {
          to_share_.emplace_back(&*workload, leader);
        }
      }
    }
  }
  while (!to_share_.empty()) {
    const auto [workload, point] = std::move(to_share_.back());
    to_share_.pop_back();
    const auto spec = workload->find(point) == nullptr ? case_of(*workload, point) : std::nullopt;
    if (spec && !joins_known_case(*workload, point, *spec)) {
      if (auto round = race({workload, point, *spec}, "other workloads' leaders")) {
        return round;
      }
    }
  }
  return std::nullopt;
}

std::optional<Round> TuningSchedule::final_round() {
  TunedPoints points;
  for (const WorkloadSearch& workload : workloads_) {
    std::ranges::copy_if(
        workload.finalists(), std::back_inserter(points),
        [](const TunedPoint* point) { return point->finals.size() < final_rounds; });
  }
  stage_ = Stage::final;
  return points.empty() ? std::nullopt : std::optional(fresh_round(std::move(points), "final"));
}

std::optional<Round> TuningSchedule::confirmation_round() {
  TunedPoints points;
  for (const WorkloadGroup group : by_benchmark(workloads_)) {
    const std::optional<Point> shared = group.size() > 1 ? best_for_all(group) : std::nullopt;
    for (const WorkloadSearch& workload : group) {
      const TunedPoints contenders = contenders_of(workload, shared);
      // Only attempts of the same rounds are pairs.
      if (const TunedPoints earlier = std::exchange(contenders_[&workload], contenders);
          earlier != contenders) {
        for (const TunedPoint* point : earlier) {
          by_spec_.at(&point->race)->confirmations.clear();
        }
      }
      if (!are_confirmed(contenders, options_.compare)) {
        std::ranges::copy(contenders, std::back_inserter(points));
      }
    }
  }
  stage_ = Stage::confirmation;
  return points.empty() ? std::nullopt
                        : std::optional(fresh_round(std::move(points), "confirmation"));
}

// Every other round runs backwards, so that drift favours no point.
Round TuningSchedule::fresh_round(TunedPoints points, const std::string& title) {
  if (fresh_rounds_++ % 2 == 1) {
    std::ranges::reverse(points);
  }
  Round round{.restarts_workers = true};
  for (const TunedPoint* point : points) {
    round.steps.push_back(
        {&run_, &point->race, fmt::format("{}, round {},", title, fresh_rounds_)});
  }
  return round;
}

}  // namespace gpubench
