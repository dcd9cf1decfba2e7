// From a selection to the list of cases: a pure function of the flags and the machine.
#pragma once

#include <string>
#include <vector>

#include "src/plan/selection.hpp"

namespace gpubench {

struct PlannedCase {
  const Definition* benchmark = nullptr;
  Point params;
  std::string id;
  std::vector<std::string> sweeps;
  std::optional<Rivalry> rivalry;
};

struct Plan {
  std::vector<PlannedCase> cases;
  std::vector<std::string> notes;
  std::optional<Shard> shard;
  std::string digest;  // of the ids before sharding, in any order
};

// Throws UsageError if the selection is wrong, empty or too large. A shard may be empty.
Plan make_plan(const Catalog& catalog, const Selection& selection, const Machine& machine);

// The case's names and parameters, with no outcome yet.
CaseResult blank_result(const PlannedCase& planned);

}  // namespace gpubench
