// Tells the machine's changes from the code's, and groups those that have one cause.
#pragma once

#include "src/analysis/history/history.hpp"

namespace gpubench {

// `changes` are those of the cases, with their statuses. The history's ceiling changes are known.
std::vector<ChangeGroup> group_by_cause(std::vector<HistoryChange> changes, const History& history);

}  // namespace gpubench
