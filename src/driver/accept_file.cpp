#include "src/driver/accept_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/io/json_input.hpp"
#include "src/support/git.hpp"

namespace gpubench {
namespace {

// None without git, or where it does not know the commit or the file.
std::multiset<std::string> lines_at(const std::string& commit, const std::filesystem::path& path) {
  if (!is_commit_hash(commit)) {
    return {};
  }
  const std::optional<std::string> text =
      git_output(std::filesystem::absolute(path).parent_path(),
                 {"show", fmt::format("{}:./{}", commit, path.filename().string())});
  const std::vector<std::string> lines = acceptance_lines(text.value_or(""));
  return {lines.begin(), lines.end()};
}

}  // namespace

std::vector<Acceptance> read_acceptances(const std::string& path, const Files& base) {
  return path.empty()
             ? Acceptances{}
             : with_spent_marked(parse_acceptances(read_input_file(path), path), path, base);
}

Acceptances with_spent_marked(Acceptances acceptances, const std::string& path, const Files& base) {
  std::map<std::string, std::multiset<std::string>> by_commit;
  for (const Results* file : acceptances.empty() ? Files{} : base) {
    if (const std::string commit = file->context.measured_commit(); !by_commit.contains(commit)) {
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
