// The user's repository, as a bisection needs it. No branch, index or checkout of theirs changes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <gpubench/detail/descriptor.hpp>

namespace gpubench {

// Every member throws UsageError if git fails.
class Repository {
 public:
  explicit Repository(const std::string& folder);

  const std::string& checkout() const { return checkout_; }

  // The whole hash. `flag` is for the error.
  std::string resolve(const std::string& flag, const std::string& revision) const;
  std::string describe(const std::string& commit) const;  // the short hash and the subject
  std::vector<std::string> parents_of(const std::string& commit) const;
  bool is_ancestor(const std::string& older, const std::string& newer) const;

  // The commits that `bad` holds and no good one does. Those that split them most evenly are first.
  std::vector<std::string> suspects(const std::string& bad,
                                    const std::vector<std::string>& good) const;

 private:
  std::string checkout_;
};

// One commit, checked out in a temporary folder until this is destroyed.
class Worktree {
 public:
  Worktree(const Repository& repository, const std::string& commit);
  Worktree(const Worktree&) = delete;
  ~Worktree() { remove(); }

  std::filesystem::path top() const { return folder_ / "tree"; }
  std::filesystem::path log() const { return folder_ / "build.log"; }

  // Those that the user has checked out, at this commit's versions. Throws UsageError.
  void add_submodules() const;

 private:
  void remove() const noexcept;

  const Repository& repository_;
  std::filesystem::path folder_;
  Descriptor lock_;  // shows other bisections that the folder is in use
};

// Those that a bisection could not remove, because it was killed.
void remove_abandoned_worktrees(const Repository& repository);

}  // namespace gpubench
