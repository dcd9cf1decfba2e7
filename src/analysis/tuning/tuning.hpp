// What a finished search has found: the point to use for each workload, and for all of a
// benchmark's.
#pragma once

#include <gpubench/error.hpp>

#include "src/analysis/tuning/candidates.hpp"

namespace gpubench {

struct WorkloadChoice {
  const WorkloadSearch* search = nullptr;
  const TunedPoint* start = nullptr;   // the default; null unless it is valid
  const TunedPoint* winner = nullptr;  // of the final; null if no point is valid
  const TunedPoint* best = nullptr;    // the winner if its gain was confirmed, else the default
  std::optional<Gain> gain{};          // of the winner over the default, if they differ
  TunedPoints ties{};                  // other finalists that are not slower than the best
  TunedPoints failures{};
  std::vector<std::string> warnings{};
};

// For a benchmark with several workloads.
struct SharedChoice {
  WorkloadGroup group;
  std::optional<Point> point{};  // nothing if none is valid on every workload
  bool is_default = false;
  std::optional<Gain> gain{};     // of the geometric mean, unless the point is the default
  double worst_loss_percent = 0;  // against a workload's own best
  const WorkloadSearch* worst_workload = nullptr;
};

struct Tuning {
  std::string device;
  std::vector<WorkloadChoice> workloads;
  std::vector<SharedChoice> shared;

  // A verdict if a default has failed, or a workload has failures and no valid point. If every
  // point was skipped, the machine is at fault.
  ExitCode exit_code() const;
};

// The result points into `workloads`, whose finals and confirmations must be complete.
Tuning conclude(const std::vector<WorkloadSearch>& workloads, std::string device,
                const CompareOptions& options);

}  // namespace gpubench
