// Keeps old files in a folder from outvoting its newest run.
#pragma once

#include <list>

#include "src/analysis/comparable.hpp"
#include "src/analysis/metrics.hpp"

namespace gpubench {

// NEW is one build at one time. These are its files without the cases that were run again by
// another build, or over a day later. Notes say what is left out.
struct LatestRuns {
  LatestRuns(const Files& all, std::vector<std::string>& notes);
  LatestRuns(const LatestRuns&) = delete;

  Files files;
  // What remains of files that may be of an older build. It can show a fault, but not that the
  // newest build has none.
  Files outdated;

 private:
  std::list<Results> remainders_;
};

struct DatedEntry {
  const CaseResult* result;
  const Context* context;
};

// The last timed run, unless it only repeats the run before it: the same executable, within an
// hour. Null too if there are no two timed runs.
const CaseResult* newest_if_distinct(std::vector<DatedEntry> entries);

// For BASE, which may be a history whose spread counts. Leaves out a case's runs from before the
// last build that clearly changed its time.
Entries since_last_step(std::vector<DatedEntry> entries);

}  // namespace gpubench
