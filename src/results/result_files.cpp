#include "src/results/result_files.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include <gpubench/error.hpp>

#include "src/results/case_id.hpp"
#include "src/results/json_input.hpp"
#include "src/results/results_json.hpp"
#include "src/text/text.hpp"

namespace gpubench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_id = 8192;  // std::regex recurses over the text that it searches
constexpr double longest_time_us = 1e15;  // 31 years; keeps sums of squares finite

bool is_time(double us) {
  return us >= 0 && us <= longest_time_us;
}

bool are_times(const Times& times) {
  return is_time(times.median) && is_time(std::abs(times.ci_low.value_or(0))) &&
         is_time(times.ci_high.value_or(0));
}

// What is wrong with a case that has the right keys and types; empty if nothing is.
std::string fault_of(const CaseResult& result) {
  if (result.id.size() > longest_id) {
    return fmt::format("its id is longer than {} bytes", longest_id);
  }
  if ((result.time_us && !are_times(*result.time_us)) ||
      !std::ranges::all_of(result.attempts, are_times, &Attempt::time_us) ||
      !std::ranges::all_of(result.samples_us, is_time)) {
    return "a time is negative or too large";
  }
  return "";
}

void require_sense(const Results& results) {
  if (const auto& shard = results.context.shard;
      shard && (shard->index < 1 || shard->index > shard->count)) {
    throw UsageError(fmt::format("{}: at .context.shard: there is no shard {} of {}",
                                 results.source, shard->index, shard->count));
  }
  std::unordered_set<std::string> seen;
  for (const CaseResult& result : results.cases) {
    const bool is_first =
        seen.insert(identity(result.suite, result.benchmark, result.params)).second;
    const std::string fault =
        is_first ? fault_of(result) : "it appears twice; keep repeated runs as files in a folder";
    if (!fault.empty()) {
      throw UsageError(fmt::format("{}: at case {}, {:.200}: {}", results.source,
                                   &result - results.cases.data() + 1, result.id, fault));
    }
  }
}

}  // namespace

std::vector<std::string> result_paths(const std::string& path) {
  if (std::error_code unknown; !fs::is_directory(path, unknown)) {
    return {path};
  }
  std::vector<std::string> paths;
  try {
    for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (same_name(entry->path().extension().string(), ".json") && !entry->is_directory()) {
        paths.push_back(entry->path().string());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw UsageError(fmt::format("{}: cannot be read: {}", path, error.code().message()));
  }
  if (paths.empty()) {
    throw UsageError(path + ": the folder holds no .json file");
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<Results> parse_result_file(std::string text, const std::string& path) {
  std::vector<Results> files;
  files.push_back(decode_results(parse_json(text, path), path));
  for (Results& results : files) {
    results.source = path;
    require_sense(results);
  }
  return files;
}

std::vector<Results> read_result_files(const std::string& path) {
  std::vector<Results> files;
  for (const std::string& file : result_paths(path)) {
    std::ranges::move(parse_result_file(read_input_file(file), file), std::back_inserter(files));
  }
  return files;
}

}  // namespace gpubench
