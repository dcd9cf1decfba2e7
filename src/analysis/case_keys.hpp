// Matches cases between files, also where one file is older than an axis.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "src/analysis/comparable.hpp"
#include "src/model/results.hpp"

namespace gpubench {

class CaseKeys {
 public:
  // Learns the values that older files imply. Do so for both sides before asking for a key.
  void learn(const Files& files);
  void learn(const CaseSpec& spec);

  // Equal for the same case, whether an implied value is spelled out or not, and whether the
  // axis `folder` ends in a slash or not.
  std::string key_of(const CaseSpec& spec) const;

 private:
  std::map<std::pair<std::string, std::string>, std::map<std::string, Value>> implied_;
};

}  // namespace gpubench
