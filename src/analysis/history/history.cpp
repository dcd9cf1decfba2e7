#include "src/analysis/history/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/analysis/history/causes.hpp"
#include "src/analysis/metrics.hpp"

namespace gpubench {
namespace {

HistoryChange change_at(const FittedSeries& series, const ChangePoint& point) {
  HistoryChange change{&series, point, series.value_of(point.before), series.value_of(point.after)};
  const double sign = point.after > point.before ? 1 : -1;
  double nearest = sign * point.after;
  for (const ChangePoint& later : series.fit.changes) {
    if (&later > &point) {
      nearest = std::min(nearest, sign * later.after);
    }
  }
  nearest = std::max(nearest, sign * point.before);
  change.remaining_percent = percent_change(change.before, series.value_of(sign * nearest));
  return change;
}

bool is_worse(const Series& series, double percent) {
  return series.better == "higher" ? percent < 0 : percent > 0;
}

bool has_direction(const Series& series) {
  return (series.better == "higher" || series.better == "lower") &&
         !is_tail(series.metric, series.unit);
}

class HistoryJudge {
 public:
  explicit HistoryJudge(const History& history) : history_(history) {
    for (const FittedSeries& series : history.series) {
      if (series.is_time()) {
        times_[series.version_number] = &series;
        std::size_t& newest = newest_start_of_case_[series.case_number];
        newest = std::max(newest, series.points.front().run);
      }
    }
  }

  std::vector<HistoryChange> changes_of(const FittedSeries& series) const {
    std::vector<HistoryChange> changes;
    for (const ChangePoint& point : series.fit.changes) {
      HistoryChange& change = changes.emplace_back(change_at(series, point));
      change.status = status_of(change);
    }
    apply_threshold(changes, history_.options.compare.threshold_for(series.id));
    return changes;
  }

  std::optional<Unconfirmed> unconfirmed_in(const FittedSeries& series) const {
    if (!series.fit.last_stands_apart || !has_direction(series) || is_superseded(series) ||
        runs_since(series, series.points.size() - 1) > history_.options.recent_runs) {
      return std::nullopt;
    }
    const double percent = percent_change(series.value_of(series.fit.segments.back().last()),
                                          series.points.back().value);
    if (!is_worse(series, percent) ||
        std::abs(percent) <= history_.options.compare.threshold_for(series.id)) {
      return std::nullopt;
    }
    return Unconfirmed{&series, percent};
  }

  // Whether the case went on under another revision or timer.
  bool is_superseded(const FittedSeries& series) const {
    const auto newest = newest_start_of_case_.find(series.case_number);
    return newest != newest_start_of_case_.end() && newest->second > series.points.back().run;
  }

 private:
  // From that point on. Runs that lack the case only count once it is no longer measured, so that
  // other jobs' files in the folder do not age a change.
  std::size_t runs_since(const FittedSeries& series, std::size_t point) const {
    return series.points.size() - point + history_.order.runs.size() - 1 - series.points.back().run;
  }

  // The point from which a change's age counts. For a drift that is where it passed the threshold:
  // by its beginning, a slow one would be old before it was large enough to fail.
  std::size_t onset_of(const HistoryChange& change) const {
    const FittedSeries& series = *change.series;
    const Segment& segment = change.segment();
    if (change.point.kind == ChangeKind::drift) {
      const double threshold = history_.options.compare.threshold_for(series.id);
      for (std::size_t point = segment.begin; point < segment.end; ++point) {
        const double value = series.value_of(segment.at(point));
        if (std::abs(percent_change(change.before, value)) > threshold) {
          return point;
        }
      }
    }
    return segment.begin;
  }

  bool only_follows_time(const HistoryChange& change) const {
    const FittedSeries& series = *change.series;
    const auto time = times_.find(series.version_number);
    if (series.is_time() || time == times_.end()) {
      return false;
    }
    return std::ranges::any_of(time->second->fit.changes, [&](const ChangePoint& point) {
      const HistoryChange of_time = change_at(*time->second, point);
      return of_time.good().run < change.bad().run && change.good().run < of_time.bad().run &&
             follows_time({.base = change.before, .next = change.after}, series.better == "higher",
                          of_time.after / of_time.before);
    });
  }

  bool is_accepted(const HistoryChange& change) const {
    const Acceptances lines = history_.options.acceptances_after(history_.file_of(change.good()));
    const FittedSeries& series = *change.series;
    return series.is_time()
               ? accepts_time(lines, series.id, change.remaining_percent)
               : accepts_metric(lines, series.id, series.metric, change.remaining_percent);
  }

  // Whatever the threshold.
  ChangeStatus status_of(const HistoryChange& change) const {
    const FittedSeries& series = *change.series;
    if (!has_direction(series) || only_follows_time(change)) {
      return ChangeStatus::not_judged;
    }
    if (!is_worse(series, change.percent())) {
      return ChangeStatus::better;
    }
    const double remaining = std::abs(change.remaining_percent);
    if (remaining < std::abs(change.percent()) / 2 &&
        remaining <= history_.options.compare.threshold_for(series.id)) {
      return ChangeStatus::undone;
    }
    if (is_superseded(series)) {
      return ChangeStatus::superseded;
    }
    if (runs_since(series, onset_of(change)) > history_.options.recent_runs) {
      return ChangeStatus::old;
    }
    return is_accepted(change) ? ChangeStatus::accepted : ChangeStatus::failing;
  }

  // Steps that are each below the threshold fail together if their sum is above it.
  static void apply_threshold(std::vector<HistoryChange>& changes, double threshold_percent) {
    const auto is_small = [&](const HistoryChange& change) {
      return change.status == ChangeStatus::failing &&
             std::abs(change.remaining_percent) <= threshold_percent;
    };
    double sum = 0;
    for (const HistoryChange& change : changes) {
      sum += is_small(change) ? std::abs(change.remaining_percent) : 0;
    }
    for (HistoryChange& change : changes) {
      if (sum <= threshold_percent && is_small(change)) {
        change.status = ChangeStatus::small;
      }
    }
  }

  const History& history_;
  std::map<std::size_t, const FittedSeries*> times_;  // by version
  std::map<std::size_t, std::size_t> newest_start_of_case_;
};

void note_series(History& history, const std::string& what, const auto& holds) {
  std::vector<std::string> ids;
  for (const FittedSeries& series : history.series) {
    if (series.is_time() && holds(series)) {
      ids.push_back(series.id);
    }
  }
  if (!ids.empty()) {
    history.notes.push_back(
        fmt::format("{}: {}{}", what, ids.front(),
                    ids.size() > 1 ? fmt::format(" and {} more", ids.size() - 1) : ""));
  }
}

// What a reader would otherwise take to have passed.
void note_what_is_not_judged(History& history, const HistoryJudge& judge) {
  const std::size_t last_run = history.order.runs.size() - 1;
  Files newest;
  std::size_t failed = 0;
  std::size_t disturbed = 0;
  for (const std::size_t index : history.order.runs.back().files) {
    const HistoryFile& file = history.inputs.files[index];
    newest.push_back(&file.head);
    failed += file.failed;
    disturbed += file.disturbed;
  }
  if (last_run == 0) {
    history.notes.emplace_back("there is only one run, so nothing can have changed yet");
  }
  if (failed + disturbed > 0) {
    history.notes.push_back(
        fmt::format("the newest run has {} failed and {} disturbed cases, which have no value",
                    failed, disturbed));
  }
  std::ranges::move(incomplete_files(newest, ""), std::back_inserter(history.notes));
  std::ranges::move(absent_shards(newest, "the newest run"), std::back_inserter(history.notes));
  note_series(history, "no value in the newest run", [&](const FittedSeries& series) {
    return series.points.back().run < last_run && !judge.is_superseded(series);
  });
  note_series(history, "a new revision or timer began a new series, and is not set against the old",
              [&](const FittedSeries& series) { return judge.is_superseded(series); });
  note_series(history, "flips between two levels, which are not counted as steps",
              [](const FittedSeries& series) { return series.fit.has_two_modes; });
}

}  // namespace

double percent_change(double before, double after) {
  return after == before ? 0 : 100 * (after - before) / std::abs(before == 0 ? after : before);
}

std::size_t History::count(ChangeStatus status) const {
  std::size_t count = 0;
  for (const ChangeGroup& group : groups) {
    count += std::ranges::count(group, status, &HistoryChange::status);
  }
  return count;
}

ExitCode History::exit_code() const {
  return count(ChangeStatus::failing) > 0 ? ExitCode::verdict : ExitCode::done;
}

History analyse_history(SeriesSet inputs, const Ancestry& ancestry, HistoryOptions options) {
  History history;
  history.options = std::move(options);
  history.order = order_runs(inputs.files, ancestry, history.notes);
  history.series = fit_all(std::exchange(inputs.series, {}), inputs.files, history.order);
  history.inputs = std::move(inputs);
  const HistoryJudge judge(history);
  std::vector<HistoryChange> changes;
  for (const FittedSeries& series : history.series) {
    if (series.example == nullptr) {
      for (const ChangePoint& point : series.fit.changes) {
        history.ceiling_changes.push_back(change_at(series, point));
      }
      continue;
    }
    std::ranges::move(judge.changes_of(series), std::back_inserter(changes));
    if (const auto unconfirmed = judge.unconfirmed_in(series)) {
      history.unconfirmed.push_back(*unconfirmed);
    }
  }
  std::ranges::stable_sort(history.unconfirmed, {},
                           [](const Unconfirmed& last) { return -std::abs(last.percent); });
  history.groups = group_by_cause(std::move(changes), history);
  note_what_is_not_judged(history, judge);
  return history;
}

}  // namespace gpubench
