// Finds out whether each output has a check that can fail, by spoiling it and checking again.
#pragma once

#include <string>
#include <vector>

#include "src/worker/checks/checks.hpp"
#include "src/worker/checks/digest.hpp"

namespace gpubench {

struct Coverage {
  bool covers_any = false;
  std::vector<std::string> gaps;  // why the case cannot be called checked
};

// The outputs, the in-place buffers, and any other memory that expect() was given.
std::vector<BufferView> result_buffers(const Buffers& buffers, const Checks& checks);

// The buffers must hold a result that has passed, and hold it again afterwards. `passed` has that
// result's findings, check by check. Among MPI ranks a check() may wait for the other ranks, so it
// is trusted and not run.
Coverage find_coverage(Place place, const Buffers& buffers, const Checks& checks,
                       const std::vector<Findings>& passed, Digester& digester, bool among_ranks);

}  // namespace gpubench
