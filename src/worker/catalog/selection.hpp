// Resolves the selection flags against the catalog. Needs no device, so mistakes show at once.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/model/selection.hpp"
#include "src/worker/catalog/registry.hpp"

namespace gpubench {

// One benchmark's part of a selection.
struct Choice {
  const Definition* benchmark = nullptr;
  std::vector<const NamedSweep*> sweeps;  // none: the axes' defaults
  std::map<std::string, Values> fixed;    // values that replace an axis's own
  std::optional<ComparisonAxis> comparison_axis;
};

struct Choices {
  std::vector<Choice> choices;
  std::vector<std::string> notes;  // on values that some benchmark does not take
};

// These throw UsageError, with the nearest names.
Catalog named_benchmarks(const Catalog& catalog, const Selection& selection);
Choices choose(const Catalog& catalog, const Selection& selection);
Choice choose_case(const Catalog& catalog, const std::string& id);

}  // namespace gpubench
