// --filter and --exclude: regular expressions that are searched for in a case's id.
#pragma once

#include <string>
#include <vector>

#include "src/support/pattern.hpp"

namespace gpubench {

class IdFilter {
 public:
  IdFilter(const std::vector<std::string>& filters, const std::vector<std::string>& excludes);

  // True if any filter matches, or there is none, and no exclusion does.
  bool keeps(const std::string& id) const;

 private:
  std::vector<Pattern> filters_;
  std::vector<Pattern> excludes_;
};

}  // namespace gpubench
