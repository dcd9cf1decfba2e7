#include "src/driver/accept_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/io/json_input.hpp"
#include "src/support/child_process.hpp"

namespace gpubench {
namespace {

std::string commit_of(const Context& context) {
  const auto of_project = context.versions.find("project_commit");
  const std::string commit =
      of_project == context.versions.end() ? context.commit : of_project->second;
  return commit.substr(0, commit.find_first_not_of("0123456789abcdef"));  // without -dirty
}

// None without git, or where it does not know the commit or the file.
std::multiset<std::string> lines_at(const std::string& commit, const std::filesystem::path& path) {
  if (commit.empty()) {
    return {};
  }
  ChildProcess git("sh", {"sh", "-c", R"(exec git -C "$0" show "$1" 2>/dev/null)",
                          std::filesystem::absolute(path).parent_path(),
                          fmt::format("{}:./{}", commit, path.filename().string())});
  std::string text;
  while (!git.output().ended()) {
    text += git.output().next(1).value_or("") + "\n";
  }
  const std::vector<std::string> lines = acceptance_lines(text);
  return {lines.begin(), lines.end()};
}

}  // namespace

std::vector<Acceptance> read_acceptances(const std::string& path, const Files& base) {
  if (path.empty()) {
    return {};
  }
  std::vector<Acceptance> acceptances = parse_acceptances(read_input_file(path), path);
  std::map<std::string, std::multiset<std::string>> by_commit;
  for (const Results* file : acceptances.empty() ? Files{} : base) {
    if (const std::string commit = commit_of(file->context); !by_commit.contains(commit)) {
      by_commit[commit] = lines_at(commit, path);
    }
  }
  std::map<std::string, std::size_t> copies;
  for (Acceptance& acceptance : acceptances) {
    const std::size_t copy = ++copies[acceptance.line];
    acceptance.is_spent =
        !by_commit.empty() && std::ranges::all_of(by_commit, [&](const auto& at_commit) {
          return at_commit.second.count(acceptance.line) >= copy;
        });
  }
  return acceptances;
}

}  // namespace gpubench
