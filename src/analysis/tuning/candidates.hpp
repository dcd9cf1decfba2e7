// What has been measured of a workload's points, and which of them go on to the next stage:
// the race, the final, and the confirmation, whose times alone give the gain.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/analysis/compare_options.hpp"
#include "src/model/search_space.hpp"

namespace gpubench {

// Holds a point's time in the race where that is not its median: it was corrected for drift, or the
// final's has replaced it. So --resume can repeat the search.
inline constexpr const char* race_counter = "race_time";

// The factor by which the device has slowed between two races of one point. It is 1 unless their
// samples lie apart, and by more than noise would explain.
double drift_between(const Times& first, const Times& again);

// A point that was run.
struct TunedPoint {
  Point point;  // of the searched axes
  CaseResult race;
  std::vector<CaseResult> finals{};
  std::vector<CaseResult> confirmations{};
  std::optional<CaseResult> late_loss{};  // an attempt after the race that failed or gave no time

  bool is_valid() const { return !late_loss && !race.has_failed() && race.time_us; }
  std::optional<double> race_us() const;

  // The loss if there is one, else the attempts of the last stage that it reached.
  CaseResult outcome() const;
};

using TunedPoints = std::vector<const TunedPoint*>;

struct WorkloadSearch {
  SearchSpace space;
  std::deque<TunedPoint> points{};
  std::map<std::string, std::size_t> positions{};  // in `points`, by the point's identity
  std::int64_t tried = 0;                          // those that count against the budget
  bool is_exhausted = false;                       // no point is left to try

  const TunedPoint* find(const Point& point) const;  // null if it was not run
  const TunedPoint* valid_default() const;

  // The valid points, the fastest in the race first. If any was checked, only those that were.
  TunedPoints ranking() const;

  // The first five of those, and the default.
  TunedPoints finalists() const;

  // The fastest in the final; null if no point is valid.
  const TunedPoint* winner() const;
};

// The workloads of one benchmark, which share their axes.
using WorkloadGroup = std::span<const WorkloadSearch>;
std::vector<WorkloadGroup> by_benchmark(const std::vector<WorkloadSearch>& workloads);

inline constexpr std::size_t max_shared_leaders = 12;

// The points that are worth racing on every workload of the group: a few leaders of each.
std::vector<Point> shared_leaders(WorkloadGroup group);

// Of the points that are valid on every workload, the one with the least geometric mean in the
// race.
std::optional<Point> best_for_all(WorkloadGroup group);

// The change from one point's time to another's, in percent, from attempts that took turns.
struct Gain {
  double percent = 0;
  double margin_percent = 0;  // half the width of its interval
  bool is_faster = false;     // by compare's verdict, and beyond that margin
  bool is_slower = false;
  bool is_disturbed = false;  // in every attempt of one side
  bool is_settled = false;    // more attempts are not needed
};

// Both sides have equally many attempts, all timed. Nothing if a time is zero.
std::optional<Gain> gain_of(const std::vector<CaseResult>& base,
                            const std::vector<CaseResult>& next, const CompareOptions& options);

}  // namespace gpubench
