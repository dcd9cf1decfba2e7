// --filter and --exclude: regular expressions searched for in a case's id, whatever its letter
// case.
#pragma once

#include <regex>
#include <string>
#include <vector>

namespace gpubench {

// Throws UsageError, which names the flag.
std::regex id_pattern(const std::string& flag, const std::string& pattern);

class IdFilter {
 public:
  IdFilter(const std::vector<std::string>& filters, const std::vector<std::string>& excludes);

  // True if any filter matches, or there is none, and no exclusion does.
  bool keeps(const std::string& id) const;

 private:
  std::vector<std::regex> filters_;
  std::vector<std::regex> excludes_;
};

}  // namespace gpubench
