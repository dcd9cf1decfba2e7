// From a selection and the axes to search, to the spaces of `gpubench tune`. No space is listed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/model/id_filter.hpp"
#include "src/model/search_space.hpp"
#include "src/worker/catalog/plan.hpp"

namespace gpubench {

struct SearchPlan {
  std::vector<SearchSpace> spaces;  // one for each workload that has a point which can exist
  std::vector<std::string> notes;
  std::string digest;  // of the workloads and the axes' values
};

// Throws UsageError for an axis that no selected benchmark has, and if there is nothing to search.
SearchPlan make_search_plan(const Catalog& catalog, const Selection& selection,
                            const std::vector<std::string>& axes, const Machine& machine);

// The case with these params; nothing if the benchmark or the filter rules it out. An axis that
// exists only under a condition is dropped, or added at its default.
std::optional<PlannedCase> case_at(const Definition& benchmark, const Point& params,
                                   const IdFilter& filter);

}  // namespace gpubench
