#include "src/driver/bisect/repository.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include <gpubench/console.hpp>
#include <gpubench/error.hpp>

#include "src/support/git.hpp"

namespace gpubench {

Repository::Repository(const std::string& folder) {
  // A git hook sets these. They would point the worktrees, and the builds' git, at the user's.
  for (const char* variable : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}) {
    unsetenv(variable);
  }
  const std::optional<std::string> top = git_output(folder, {"rev-parse", "--show-toplevel"});
  if (!top) {
    throw UsageError(fmt::format(
        "git finds no checkout at '{}', or is not installed; run this in one, or give --repo",
        folder));
  }
  checkout_ = *top;
}

std::string Repository::resolve(const std::string& flag, const std::string& revision) const {
  const auto hash = git_output(
      checkout_, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (!hash || !is_commit_hash(*hash)) {
    throw UsageError(fmt::format("{} '{}' is no commit of {}", flag, revision, checkout_));
  }
  return *hash;
}

std::string Repository::describe(const std::string& commit) const {
  return short_commit(commit) + " " +
         git_output(checkout_, {"log", "-1", "--no-show-signature", "--format=%s", commit, "--"})
             .value_or("");
}

std::vector<std::string> Repository::parents_of(const std::string& commit) const {
  return git_lines(checkout_, {"rev-parse", commit + "^@"});
}

bool Repository::is_ancestor(const std::string& older, const std::string& newer) const {
  return git_output(checkout_, {"merge-base", "--is-ancestor", older, newer}).has_value();
}

std::vector<std::string> Repository::suspects(const std::string& bad,
                                              const std::vector<std::string>& good) const {
  std::vector<std::string> arguments{"rev-list", "--bisect-all", bad, "--not"};
  arguments.insert(arguments.end(), good.begin(), good.end());
  arguments.emplace_back("--");
  std::vector<std::string> commits = git_lines(checkout_, arguments);
  for (std::string& line : commits) {
    line = line.substr(0, line.find(' '));
  }
  return commits;
}

Worktree::Worktree(const Repository& repository, const std::string& commit)
    : repository_(repository) {
  std::string folder =
      std::filesystem::absolute(std::filesystem::temp_directory_path()) / "gpubench-bisect-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    throw MachineError(fmt::format("cannot make {}: {}", folder, std::strerror(errno)));
  }
  folder_ = folder;
  // Without hooks, which are meant for the user's own checkouts.
  if (!git_output(repository.checkout(), {"-c", "core.hooksPath=/dev/null", "worktree", "add",
                                          "--quiet", "--detach", top(), commit})) {
    remove();
    throw MachineError(
        fmt::format("git worktree add could not check out {} in {}", short_commit(commit), folder));
  }
}

void Worktree::remove() noexcept {
  std::error_code error;
  std::filesystem::remove_all(folder_, error);
  try {
    git_output(repository_.checkout(), {"worktree", "remove", "--force", "--force", top()});
    if (error) {
      print_note(fmt::format("cannot remove {}: {}", folder_.string(), error.message()));
    }
  } catch (const std::exception& failure) {
    std::fputs(failure.what(), stderr);
  }
}

}  // namespace gpubench
