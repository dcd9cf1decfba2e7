// A regular expression that a user typed. It matches anywhere in a text, whatever the letter case.
#pragma once

#include <functional>
#include <string>

namespace gpubench {

class Pattern {
 public:
  // Throws UsageError, which names the flag.
  Pattern(const std::string& flag, const std::string& expression);

  bool matches(const std::string& text) const { return search_(text); }

 private:
  std::function<bool(const std::string&)> search_;
};

}  // namespace gpubench
