// Answers the driver's requests. This is the only side that touches a device.
#pragma once

#include <memory>
#include <optional>

#include "src/worker/context.hpp"
#include "src/worker/ranks/rank_group.hpp"

namespace gpubench {

class Worker {
 public:
  // With a group, this worker is one of its ranks.
  explicit Worker(RankGroup* group = nullptr) : group_(group) {}

  // Errors come back in the reply. Only what the listener throws gets out.
  Reply answer(const Request& request, const ProgressListener& listener);

  // Called on ranks other than 0. Runs the cases that rank 0 broadcasts, until it shuts the group
  // down. Returns early with a failed case if rank 0 could not be told of it.
  std::optional<CaseResult> follow_root();

 private:
  Reply planned(const Request& request) const;
  Reply run(const Request& request, const ProgressListener& listener);
  CaseResult run_here(const Request& request, Placement placement,
                      const ProgressListener& listener);
  CaseResult run_as_root(const Request& request, const ProgressListener& listener);
  CaseResult run_in_group(const Request& request, const ProgressListener& listener);
  WorkerContext& context_for(const Request& request, const ProgressListener& listener);

  std::unique_ptr<WorkerContext> context_;  // made for the first case
  std::optional<RankGroup> group_of_one_;   // lets --in-process run a case of one MPI process
  RankGroup* group_;
};

}  // namespace gpubench
