// From a selection to the list of cases: a pure function of the flags and the machine.
#pragma once

#include <string>
#include <vector>

#include "src/worker/catalog/selection.hpp"

namespace gpubench {

struct PlannedCase {
  const Definition* benchmark = nullptr;
  Point params;
  std::string id;
  std::vector<std::string> sweeps;
  std::optional<ComparisonAxis> comparison_axis;
};

struct Plan {
  std::vector<PlannedCase> cases;
  std::vector<std::string> notes;
  std::optional<Shard> shard;
  std::string digest;  // of the ids before sharding, in any order
};

// Throws UsageError if the selection is wrong, empty or too large. A shard may be empty.
Plan make_plan(const Catalog& catalog, const Selection& selection, const Machine& machine);

// The defaults, the sweeps, and each choice of each axis: what a pattern may be meant for.
std::vector<std::string> catalogue_ids(const Catalog& catalog, const Machine& machine);

// The choice's cases, with those that the benchmark's only_if() rules out. Throws UsageError if
// there are too many.
std::vector<PlannedCase> expand_without_rules(const Choice& choice, const Machine& machine);

CaseSpec spec_of(const PlannedCase& planned);

}  // namespace gpubench
