// One commit, built in a worktree of its own, and the worker that runs its cases.
#pragma once

#include <stdexcept>

#include "src/driver/bisect/bisect.hpp"
#include "src/driver/bisect/repository.hpp"
#include "src/driver/paired_schedule.hpp"

namespace gpubench {

// The commit does not build, lacks the case, or fails it. The text completes "the commit ...".
class CannotBeTimed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class CommitBuild {
 public:
  // Builds, and plans the selection. Throws CannotBeTimed.
  CommitBuild(const Repository& repository, std::string commit, const BisectOptions& options);

  const std::string& commit() const { return commit_; }
  const Context& context() { return worker_->context(); }

  // Drops every other case. Throws CannotBeTimed if it lacks this one.
  void keep_only(const CaseSpec& wanted);

  // Takes turns with a later build until the rule is met for each case of both. Returns why a case
  // had no time, if one had none.
  std::string measure_against(CommitBuild& later, const PairedSchedule::StoppingRule& is_enough);

 private:
  std::string commit_;
  Worktree worktree_;
  std::optional<WorkerClient> worker_;
  std::vector<CaseSpec> specs_;
};

}  // namespace gpubench
