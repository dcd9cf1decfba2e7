// Keeps old files in a folder from outvoting its newest run.
#pragma once

#include "src/analysis/comparable.hpp"
#include "src/analysis/metrics.hpp"

namespace gpubench {

// For NEW, which is one build at one time. Leaves out, with a note, each file that shares a case
// with a newer one of another build, or with one that is over a day newer.
Files without_superseded(const Files& files, std::vector<std::string>& notes);

struct DatedEntry {
  const CaseResult* result;
  const Context* context;
};

// For BASE, which may be a history whose spread counts. Leaves out a case's runs from before the
// last build that clearly changed its time.
Entries since_last_step(std::vector<DatedEntry> entries);

}  // namespace gpubench
