#include "src/driver/accept_file.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/io/json_input.hpp"
#include "src/support/git.hpp"

namespace gpubench {
namespace {

namespace fs = std::filesystem;

// A line stays the same line when its columns are aligned anew.
std::string without_blanks(std::string line) {
  std::erase_if(line, boost::is_any_of(" \t"));
  return line;
}

// The file's path from the top of the repository at that commit, if it has been moved since.
std::optional<std::string> former_path(const std::string& commit, const fs::path& file) {
  const auto git = [&](const std::vector<std::string>& words) {
    return git_output(file.parent_path(), words).value_or("");
  };
  const std::string now = git({"rev-parse", "--show-prefix"}) + file.filename().string();
  const std::string renames = git({"-c", "core.quotePath=false", "diff", "--no-relative", "-M",
                                   "--name-status", "--diff-filter=R", commit, "--"});
  std::vector<std::string> fields;  // the status, the old path and the new one, for each file
  boost::split(fields, renames, boost::is_any_of("\t\n"));
  for (std::size_t i = 0; i + 2 < fields.size(); i += 3) {
    if (fields[i + 2] == now) {
      return fields[i + 1];
    }
  }
  return std::nullopt;
}

// None without git, or where it does not know the commit or the file.
std::multiset<std::string> lines_at(const std::string& commit, const std::string& path) {
  std::error_code is_a_pipe;
  const fs::path file = fs::canonical(path, is_a_pipe);
  if (!is_commit_hash(commit) || is_a_pipe) {
    return {};
  }
  const auto show = [&](const std::string& name) {
    return git_output(file.parent_path(), {"show", fmt::format("{}:{}", commit, name)});
  };
  std::optional<std::string> text = show("./" + file.filename().string());
  if (const auto former = text ? std::nullopt : former_path(commit, file)) {
    text = show(*former);
  }
  std::multiset<std::string> lines;
  for (const std::string& line : acceptance_lines(text.value_or(""))) {
    lines.insert(without_blanks(line));
  }
  return lines;
}

// The baseline of another GPU may be updated sooner or later than this one's.
Files of_same_models(const Files& base, const Files& next) {
  Files same;
  std::ranges::copy_if(base, std::back_inserter(same), [&](const Results* file) {
    return std::ranges::any_of(
        next, [&](const Results* other) { return is_same_model(file->context, other->context); });
  });
  return same.empty() ? base : same;
}

std::map<std::string, std::set<std::string>> ids_by_commit(const Files& base) {
  std::map<std::string, std::set<std::string>> ids;
  for (const Results* file : base) {
    const std::string of_file = file->context.measured_commit();
    ids.try_emplace(of_file);
    for (const CaseResult& result : file->cases) {
      ids[result.commit.empty() ? of_file : result.commit].insert(result.id);
    }
  }
  return ids;
}

}  // namespace

Acceptances read_acceptances(const std::string& path) {
  return path.empty() ? Acceptances{} : parse_acceptances(read_input_file(path), path);
}

Acceptances with_spent_marked(Acceptances acceptances, const std::string& path, const Files& base,
                              const Files& next) {
  if (acceptances.empty() || base.empty()) {
    return acceptances;
  }
  const auto ids = ids_by_commit(of_same_models(base, next));
  std::map<std::string, std::multiset<std::string>> lines;
  for (const auto& [commit, unused] : ids) {
    lines[commit] = lines_at(commit, path);
  }
  std::map<std::string, std::size_t> copies;
  for (Acceptance& acceptance : acceptances) {
    const std::string line = without_blanks(acceptance.line);
    const std::size_t copy = ++copies[line];
    const auto has_line = [&](const auto& entry) {
      return lines.at(entry.first).count(line) >= copy;
    };
    acceptance.is_spent = std::ranges::all_of(ids, has_line);
    for (const auto& entry : ids) {
      if (!acceptance.is_spent && has_line(entry)) {
        std::ranges::copy_if(entry.second,
                             std::inserter(acceptance.spent_for, acceptance.spent_for.end()),
                             [&](const std::string& id) { return acceptance.pattern.matches(id); });
      }
    }
  }
  return acceptances;
}

}  // namespace gpubench
