// Changes that a pull request means, from the lines of the file that --accept names.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "src/support/pattern.hpp"

namespace gpubench {

struct Acceptance {
  std::string line;   // without its comment
  std::string place;  // the file and the line's number
  Pattern pattern;
  bool is_removal = false;
  std::string metric;     // empty for the time
  double percent = 0;     // the most that it may get worse; if negative, only by a fall
  bool is_spent = false;  // BASE has the change that it was written for, so it accepts nothing
  std::set<std::string> spent_for;  // the ids of which that is true, where it is not of all

  bool is_for_time() const;
  bool is_spent_for(const std::string& id) const { return is_spent || spent_for.contains(id); }
};

using Acceptances = std::vector<Acceptance>;

// Every line, whatever ends it, without its comment and its outer blanks.
std::vector<std::string> acceptance_lines(std::string text);

// Throws UsageError, which names the file and the line.
Acceptances parse_acceptances(const std::string& text, const std::string& path);

// `percent` is the change from BASE to NEW, with its sign.
bool accepts_time(const Acceptances& acceptances, const std::string& id, double percent);
bool accepts_metric(const Acceptances& acceptances, const std::string& id,
                    const std::string& metric, double percent);
bool accepts_removal(const Acceptances& acceptances, const std::string& id);

}  // namespace gpubench
