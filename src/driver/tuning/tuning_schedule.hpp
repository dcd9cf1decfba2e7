// The stages of `gpubench tune`: each workload's search, a race of the leaders on the other
// workloads, a final in fresh workers, and a confirmation of its winners against the default.
#pragma once

#include <map>
#include <unordered_map>

#include "src/analysis/tuning/candidates.hpp"
#include "src/analysis/tuning/local_search.hpp"
#include "src/driver/schedule.hpp"
#include "src/driver/tuning/budget.hpp"

namespace gpubench {

class TuningSchedule final : public Schedule {
 public:
  struct Options {
    Budget budget;
    Selection selection;  // its filters rule points out
    std::uint64_t seed;
    CompareOptions compare;
  };

  // Points that `run` has results for are not raced again, so a resumed search retraces its path.
  TuningSchedule(RunInProgress& run, const std::vector<SearchSpace>& spaces, Options options);

  // After the last round, the run holds the finalists' later times in place of the race's.
  std::optional<Round> next_round() override;
  void record(const Step& step, const CaseResult& result) override;

  const std::vector<WorkloadSearch>& workloads() const { return workloads_; }

 private:
  enum class Stage { search, sharing, final, confirmation };

  // A point that is to be raced.
  struct Entry {
    WorkloadSearch* workload;
    Point point;
    CaseSpec spec;
  };

  // The state of one workload's search.
  struct Searching {
    LocalSearch order;
    double deadline_s;
    bool needs_default;          // which lies outside the space
    std::int64_t ruled_out = 0;  // in a row, as the next
    std::int64_t skipped = 0;
    // The first point with a time, which is raced again now and then to find the drift. The leader
    // would not do: its time is the least of many, and so too low by chance.
    const TunedPoint* control = nullptr;
    std::int64_t races_since_control = 0;
    double drift = 1;
  };

  std::optional<Round> search_round();
  std::optional<Round> next_race(WorkloadSearch& workload);
  std::optional<Round> sharing_round();
  std::optional<Round> final_round();
  std::optional<Round> confirmation_round();

  std::string search_title(const WorkloadSearch& workload) const;
  bool is_over_budget(const WorkloadSearch& workload) const;
  std::optional<CaseSpec> case_of(const WorkloadSearch& workload, const Point& point);
  bool joins_known_case(WorkloadSearch& workload, const Point& point, const CaseSpec& spec);
  std::optional<Round> race(Entry entry, const std::string& title);
  void take_control(const CaseResult& result);
  void take_race(const CaseResult& result);
  Round fresh_round(TunedPoints points, const std::string& title);

  RunInProgress& run_;
  Options options_;
  std::vector<WorkloadSearch> workloads_;
  Stage stage_ = Stage::search;
  std::size_t searched_ = 0;  // workloads
  std::optional<Searching> searching_;
  std::vector<std::pair<WorkloadSearch*, Point>> to_share_;
  std::optional<Entry> entry_;
  std::unordered_map<const CaseSpec*, TunedPoint*> by_spec_;
  std::map<std::pair<const WorkloadSearch*, std::string>, std::size_t> positions_by_id_;
  std::unordered_map<const WorkloadSearch*, double> leader_us_;
  std::unordered_map<const WorkloadSearch*, TunedPoints> contenders_;  // in the confirmation
  std::unordered_map<std::string, double> earlier_durations_s_;        // of a resumed run's races
  double last_finish_s_ = 0;
  double spent_s_ = 0;
  std::size_t fresh_rounds_ = 0;
};

}  // namespace gpubench
