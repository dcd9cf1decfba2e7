#include "src/model/id_filter.hpp"

#include <algorithm>

namespace gpubench {

IdFilter::IdFilter(const std::vector<std::string>& filters,
                   const std::vector<std::string>& excludes) {
  for (const std::string& pattern : filters) {
    filters_.emplace_back("--filter", pattern);
  }
  for (const std::string& pattern : excludes) {
    excludes_.emplace_back("--exclude", pattern);
  }
}

bool IdFilter::keeps(const std::string& id) const {
  const auto matches = [&](const Pattern& pattern) { return pattern.matches(id); };
  return (filters_.empty() || std::ranges::any_of(filters_, matches)) &&
         std::ranges::none_of(excludes_, matches);
}

}  // namespace gpubench
