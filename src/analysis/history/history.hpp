// The changes in a folder of runs: which of them fail, and what caused them.
#pragma once

#include <functional>

#include <gpubench/error.hpp>

#include "src/analysis/environment_diff.hpp"
#include "src/analysis/history/series_fit.hpp"

namespace gpubench {

struct HistoryOptions {
  CompareOptions compare;  // its thresholds
  std::size_t recent_runs = 20;
  // The lines that hold for a change, given the last file from before it.
  std::function<Acceptances(const Results&)> acceptances_after;
};

// Worst first. All but the first say why a change does not fail.
enum class ChangeStatus { failing, accepted, old, small, superseded, undone, not_judged, better };
constexpr auto names_of(ChangeStatus /*tag*/) {
  return std::array<std::string_view, 8>{"failing",    "accepted", "old",        "small",
                                         "superseded", "undone",   "not judged", "better"};
}

enum class Cause { code, machine };
constexpr auto names_of(Cause /*tag*/) {
  return std::array<std::string_view, 2>{"code", "machine"};
}

// A percentage of zero would be infinite, so all of the new value then counts as the change.
double percent_change(double before, double after);

struct HistoryChange {
  const FittedSeries* series = nullptr;
  ChangePoint point;
  double before = 0;  // in the series' unit
  double after = 0;
  double remaining_percent = 0;  // what later changes have left of it
  ChangeStatus status = ChangeStatus::not_judged;
  Cause cause = Cause::code;
  std::vector<Difference> also_changed;

  double percent() const { return percent_change(before, after); }
  const Segment& segment() const { return series->fit.segments[point.segment]; }
  // Where it most likely began; the last point that is surely before it; the first surely after.
  const SeriesPoint& first() const { return series->points[segment().begin]; }
  const SeriesPoint& good() const { return series->points[point.earliest - 1]; }
  const SeriesPoint& bad() const { return series->points[point.latest]; }
};

// Changes of one kind and cause that may all have begun in one run. The worst is first.
using ChangeGroup = std::vector<HistoryChange>;

// A series whose last value is worse than its level, by more than the noise and the threshold.
struct Unconfirmed {
  const FittedSeries* series = nullptr;
  double percent = 0;
};

// Changes point to series, and those to cases, so it can be moved but not copied.
struct History {
  History() = default;
  History(History&&) noexcept = default;

  HistoryOptions options;
  SeriesSet inputs;  // without its series
  RunOrder order;
  std::vector<FittedSeries> series;
  std::vector<ChangeGroup> groups;  // worst first, then newest first
  std::vector<HistoryChange> ceiling_changes;
  std::vector<Unconfirmed> unconfirmed;
  std::vector<std::string> notes;

  const HistoryRun& run_of(const SeriesPoint& point) const { return order.runs[point.run]; }
  const Results& file_of(const SeriesPoint& point) const {
    return inputs.files[point.observation.file].head;
  }
  std::size_t count(ChangeStatus status) const;
  ExitCode exit_code() const;
};

History analyse_history(SeriesSet inputs, const Ancestry& ancestry, HistoryOptions options);

}  // namespace gpubench
