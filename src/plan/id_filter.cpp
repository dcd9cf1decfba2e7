#include "src/plan/id_filter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <gpubench/error.hpp>

namespace gpubench {

std::regex id_pattern(const std::string& flag, const std::string& pattern) {
  constexpr std::size_t longest_pattern = 4096;  // std::regex recurses over its pattern
  if (pattern.size() > longest_pattern) {
    throw UsageError(fmt::format("{} takes at most {} characters", flag, longest_pattern));
  }
  try {
    return std::regex(pattern, std::regex::icase | std::regex::nosubs);
  } catch (const std::regex_error& error) {
    throw UsageError(
        fmt::format("{} '{}' is not a regular expression ({}); write \\[ for a bracket, "
                    "or give a whole id to --case",
                    flag, pattern, error.what()));
  }
}

IdFilter::IdFilter(const std::vector<std::string>& filters,
                   const std::vector<std::string>& excludes) {
  for (const std::string& pattern : filters) {
    filters_.push_back(id_pattern("--filter", pattern));
  }
  for (const std::string& pattern : excludes) {
    excludes_.push_back(id_pattern("--exclude", pattern));
  }
}

bool IdFilter::keeps(const std::string& id) const {
  const auto matches = [&](const std::regex& pattern) { return std::regex_search(id, pattern); };
  return (filters_.empty() || std::ranges::any_of(filters_, matches)) &&
         std::ranges::none_of(excludes_, matches);
}

}  // namespace gpubench
