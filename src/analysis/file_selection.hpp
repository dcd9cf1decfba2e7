// The selection flags, applied to the cases of saved files instead of the registry.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "src/analysis/comparable.hpp"
#include "src/model/axis_values.hpp"
#include "src/model/selection.hpp"

namespace gpubench {

// The value of the axis of this name, whatever its letter case; null if the case lacks it.
const Point::Entry* find_axis(const Point& params, const std::string& name);

// What "AXIS=VALUES" names among the files' cases. Throws UsageError, with the nearest names.
struct AxisValues {
  std::string axis;
  Values values;
};
AxisValues find_values(const Files& files, const std::string& flag, const std::string& text);

// No flag selects everything. Throws UsageError for a name that none of the files holds.
using CaseFilter = std::function<bool(const CaseResult&)>;
CaseFilter case_filter(const Files& files, const Selection& selection);

// Drops the cases that are not selected. Throws UsageError if none is left on any side.
void keep_selected(const std::vector<std::vector<Results>*>& sides, const Selection& selection);

}  // namespace gpubench
