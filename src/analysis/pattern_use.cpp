#include "src/analysis/pattern_use.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <gpubench/error.hpp>

#include "src/analysis/environment_diff.hpp"

namespace gpubench {

std::vector<Pattern> patterns_of(const Selection& selection, const CompareOptions& options) {
  std::vector<Pattern> patterns;
  std::ranges::transform(options.pattern_thresholds, std::back_inserter(patterns),
                         &PatternThreshold::pattern);
  for (const std::string& expression : selection.excludes) {
    patterns.emplace_back("--exclude", expression);
  }
  return patterns;
}

std::vector<std::string> ids_in(const Files& files) {
  std::vector<std::string> ids;
  for (const Results* file : files) {
    std::ranges::transform(file->cases, std::back_inserter(ids), &CaseResult::id);
  }
  return ids;
}

void require_matches(const std::vector<Pattern>& patterns, const std::vector<std::string>& ids,
                     const std::string& where) {
  for (const Pattern& pattern : patterns) {
    if (!pattern.matches_any(ids)) {
      throw UsageError(fmt::format("{} '{}' matches no id {}{}", pattern.flag(),
                                   pattern.expression(), where,
                                   ids.empty() ? "" : "; ids look like " + ids.front()));
    }
  }
}

void require_matches_in_files(const Files& files, const Selection& selection,
                              const CompareOptions& options) {
  const std::vector<Pattern> patterns = patterns_of(selection, options);
  if (patterns.empty()) {
    return;
  }
  const std::vector<std::string> ids = ids_in(files);
  options.refuse_slips(ids);
  const bool are_some_shards =
      std::ranges::all_of(files, [](auto* file) { return file->context.shard.has_value(); }) &&
      !absent_shards(files, "").empty();
  if (!are_some_shards) {
    require_matches(patterns, ids, "in the files");
  }
}

}  // namespace gpubench
