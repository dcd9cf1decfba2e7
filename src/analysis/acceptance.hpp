// Changes that a pull request means, from the lines of the file that --accept names.
#pragma once

#include <string>
#include <vector>

#include "src/support/pattern.hpp"

namespace gpubench {

struct Acceptance {
  std::string line;  // without its comment
  Pattern pattern;
  bool is_removal = false;
  std::string metric;  // empty for the time
  double percent = 0;  // the most that it may get worse
};

// Throws UsageError, which names the file and the line.
std::vector<Acceptance> parse_acceptances(const std::string& text, const std::string& path);

}  // namespace gpubench
