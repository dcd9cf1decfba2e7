// Accepts chosen cases of new results into the files of a baseline.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "src/analysis/file_selection.hpp"

namespace gpubench {

struct BaselineEdit {
  enum class Kind { refused, kept, removed, added, updated };

  Kind kind;
  std::string id;
  std::string detail;
};
constexpr auto names_of(BaselineEdit::Kind /*tag*/) {
  return std::array<std::string_view, 5>{"refused", "kept", "removed", "added", "updated"};
}

struct BaselineUpdate {
  std::vector<BaselineEdit> edits;
  std::set<const Results*> changed;
};

// `base` holds at least one file. With `prune`, selected cases that NEW does not time are dropped.
// Throws UsageError if the sides cannot be compared.
BaselineUpdate update_baseline(const std::vector<Results*>& base, const Files& next,
                               const CaseFilter& is_selected, bool prune);

}  // namespace gpubench
