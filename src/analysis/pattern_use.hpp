// Refuses a pattern that matches no case: it is likely a typo, and would silently have no effect.
#pragma once

#include "src/analysis/comparable.hpp"
#include "src/analysis/compare_options.hpp"
#include "src/model/selection.hpp"

namespace gpubench {

// Those of --exclude and --threshold.
std::vector<Pattern> patterns_of(const Selection& selection, const CompareOptions& options);

std::vector<std::string> ids_in(const Files& files);

// Both throw UsageError. `where` completes "matches no id ...".
void require_matches(const std::vector<Pattern>& patterns, const std::vector<std::string>& ids,
                     const std::string& where);
// If every file is a shard, the pattern's cases may lie in another.
void require_matches_in_files(const Files& files, const Selection& selection,
                              const CompareOptions& options = {});

}  // namespace gpubench
