// What differs between the two sides besides the times, and whether their runs are whole.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/analysis/comparable.hpp"

namespace gpubench {

struct Difference {
  std::string what;  // "driver", "setting seed", "ceiling copy_gb_per_s"
  std::string base;  // empty if that side does not record it
  std::string next;
};

// What else changed between the sides: versions, settings, labels, the card and its ceilings.
std::vector<Difference> environment_diff(const Match& match);

// What one file says of those, under the same names, but for the figures that are measured.
std::map<std::string, std::string> stated_facts(const Context& context);

// One line for each file that is incomplete, or for each sharded run that lacks shards.
std::vector<std::string> incomplete_files(const Files& files, const std::string& side);
std::vector<std::string> absent_shards(const Files& files, const std::string& side);

}  // namespace gpubench
