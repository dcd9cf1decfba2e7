// A regular expression that a user typed. It matches anywhere in a text, whatever the letter case.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace gpubench {

// Throws UsageError, which names the flag: when it is made, or if a search would take too long.
class Pattern {
 public:
  // A case's whole id stands for itself, brackets and all.
  Pattern(const std::string& flag, const std::string& expression);

  bool matches(const std::string& text) const { return search_(text); }
  bool matches_any(const std::vector<std::string>& texts) const;

  const std::string& flag() const { return flag_; }
  const std::string& expression() const { return expression_; }

 private:
  std::string flag_;
  std::string expression_;
  std::function<bool(const std::string&)> search_;
};

}  // namespace gpubench
