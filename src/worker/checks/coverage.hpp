// Finds out whether each output has a check that can fail, by spoiling it and checking again.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <gpubench/ranks.hpp>

#include "src/worker/checks/checks.hpp"
#include "src/worker/checks/digest.hpp"

namespace gpubench {

struct Coverage {
  bool covers_any = false;
  std::map<const void*, std::string> gaps;  // for each buffer that is not checked, the reason
};

// The outputs, the in-place buffers, and any other memory that expect() was given.
std::vector<BufferView> result_buffers(const Buffers& buffers, const Checks& checks);

// A result that has passed, and still lies in the buffers.
struct PassedResult {
  Place place;
  const Buffers& buffers;
  const Checks& checks;
  const std::vector<Findings>& findings;  // check by check
  Digester& digester;
};

// Tests these result buffers, and leaves them as they were.
void add_coverage(Coverage& coverage, const std::vector<BufferView>& tested,
                  const PassedResult& passed);

// Why buffers are not checked, on this or any other rank. A reason that rank 0 does not share names
// the first rank that has it. `ranks` is null for a case in one process.
std::set<std::string> reasons_of_all_ranks(const Coverage& coverage, const Ranks* ranks);

}  // namespace gpubench
