#include "src/support/git.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gpubench/error.hpp>

#include "src/support/child_process.hpp"

namespace gpubench {
namespace {

struct GitAnswer {
  std::vector<std::string> lines;
  bool has_succeeded = false;
};

// `redirections` are the shell's.
GitAnswer ask_git(const std::string& folder, const std::vector<std::string>& arguments,
                  const std::string& redirections) {
  constexpr double time_to_exit_s = 10;
  std::vector<std::string> words{"sh", "-c", R"(exec git -C "$0" "$@" )" + redirections, folder};
  words.insert(words.end(), arguments.begin(), arguments.end());
  ChildProcess git("sh", words);
  GitAnswer answer;
  while (!git.output().ended()) {
    if (std::optional<std::string> line = git.output().next(1)) {
      answer.lines.push_back(std::move(*line));
    }
  }
  git.end(time_to_exit_s);
  answer.has_succeeded = git.has_succeeded();
  return answer;
}

}  // namespace

bool is_commit_hash(const std::string& text) {
  return text.size() >= 4 && text.size() <= 64 &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::string short_commit(const std::string& commit) {
  return commit.substr(0, 12);
}

std::optional<std::string> git_output(const std::string& folder,
                                      const std::vector<std::string>& arguments) {
  const GitAnswer answer = ask_git(folder, arguments, "2>/dev/null");
  return answer.has_succeeded ? std::optional(fmt::to_string(fmt::join(answer.lines, "\n")))
                              : std::nullopt;
}

std::vector<std::string> git_lines(const std::string& folder,
                                   const std::vector<std::string>& arguments) {
  GitAnswer answer = ask_git(folder, arguments, "");
  if (!answer.has_succeeded) {
    throw UsageError(fmt::format("git {} failed in {}", arguments.front(), folder));
  }
  return std::move(answer.lines);
}

}  // namespace gpubench
