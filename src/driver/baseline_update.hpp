// `baseline update` on disk: which files take the accepted cases, and what the user is told.
#pragma once

#include <string>

#include <gpubench/error.hpp>

#include "src/model/selection.hpp"

namespace gpubench {

struct BaselineRequest {
  std::string base;  // a file or a folder; an absent .json file is created
  std::string next;
  Selection selection;
  bool prune = false;
  bool dry_run = false;
};

// Prints each edit. A refused case gives ExitCode::verdict, and the others are still accepted.
ExitCode update_baseline_files(const BaselineRequest& request);

}  // namespace gpubench
