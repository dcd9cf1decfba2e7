#include "src/driver/bisect/repository.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/support/git.hpp"

namespace gpubench {
namespace {

// Hooks are meant for the user's own checkouts.
constexpr const char* no_hooks = "core.hooksPath=/dev/null";

constexpr std::string_view folder_prefix = "gpubench-bisect-";

Descriptor lock_folder(const std::filesystem::path& folder) {
  return claim_temporary((folder / "lock").c_str(), IfClaimed::give_up);
}

void remove_worktree(const Repository& repository, const std::filesystem::path& top) {
  std::error_code error;
  std::filesystem::remove_all(top.parent_path(), error);
  git_output(repository.checkout(), {"worktree", "remove", "--force", "--force", top});
  if (error) {
    print_note(fmt::format("cannot remove {}: {}", top.parent_path().string(), error.message()));
  }
}

// A new worktree's submodules are empty. Each is cloned from the user's checkout of it, which needs
// no network and changes nothing there.
void copy_submodules(const std::filesystem::path& checkout, const std::filesystem::path& tree) {
  constexpr std::string_view submodule_mode = "160000 commit ";
  for (const std::string& entry :
       git_lines(tree, {"-c", "core.quotePath=false", "ls-tree", "-r", "HEAD"})) {
    if (!entry.starts_with(submodule_mode)) {
      continue;
    }
    const std::size_t tab = entry.find('\t');
    const std::string commit = entry.substr(submodule_mode.size(), tab - submodule_mode.size());
    const std::string path = entry.substr(tab + 1);
    std::error_code unknown;
    if (!std::filesystem::exists(checkout / path / ".git", unknown)) {
      continue;  // the user builds without it, or --build fetches it
    }
    if (git_output(checkout / path, {"cat-file", "-e", commit}) &&
        git_output(tree, {"clone", "--shared", "--no-checkout", checkout / path, tree / path}) &&
        git_output(tree / path, {"-c", no_hooks, "checkout", "--detach", commit})) {
      copy_submodules(checkout / path, tree / path);
    } else {
      print_note(fmt::format("the submodule {} stays empty; fetch its commit {}",
                             printable((checkout / path).string()), short_commit(commit)));
    }
  }
}

}  // namespace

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
  std::error_code error;
  const std::filesystem::path temporary = std::filesystem::temp_directory_path(error);
  if (error) {
    throw MachineError("TMPDIR names no folder for the worktrees: " + error.message());
  }
  std::string folder =
      std::filesystem::absolute(temporary) / fmt::format("{}XXXXXX", folder_prefix);
  if (mkdtemp(folder.data()) == nullptr) {
    throw MachineError(fmt::format("cannot make {}: {}", folder, std::strerror(errno)));
  }
  folder_ = folder;
  lock_ = lock_folder(folder_);
  if (!git_output(repository.checkout(),
                  {"-c", no_hooks, "worktree", "add", "--quiet", "--detach", top(), commit})) {
    remove();
    throw MachineError(
        fmt::format("git worktree add could not check out {} in {}", short_commit(commit), folder));
  }
}

void Worktree::add_submodules() const {
  copy_submodules(repository_.checkout(), top());
}

void Worktree::remove() const noexcept {
  try {
    remove_worktree(repository_, top());
  } catch (const std::exception& failure) {
    std::fputs(failure.what(), stderr);
  }
}

void remove_abandoned_worktrees(const Repository& repository) {
  constexpr std::string_view key = "worktree ";
  for (const std::string& line :
       git_lines(repository.checkout(), {"worktree", "list", "--porcelain"})) {
    if (!line.starts_with(key)) {
      continue;
    }
    const std::filesystem::path top = line.substr(key.size());
    const std::filesystem::path folder = top.parent_path();
    std::error_code unknown;
    const bool is_own = top.filename() == "tree" &&
                        folder.filename().string().starts_with(folder_prefix) &&
                        std::filesystem::exists(folder / "lock", unknown);
    if (is_own && lock_folder(folder).is_open()) {
      print_note(
          fmt::format("removing {}, which a killed bisection left", printable(folder.string())));
      remove_worktree(repository, top);
    }
  }
}

}  // namespace gpubench
