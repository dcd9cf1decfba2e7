// A user's own request: a folder with indices.npy and offsets.npy.
#pragma once

#include "suites/tbe/requests.hpp"

namespace gpubench::tbe {

struct Trace {
  Int64s ids;
  Bags bags;
};

// Throws UsageError, which names the file and the position.
Trace read_trace(const std::string& folder, const std::vector<Table>& tables);

}  // namespace gpubench::tbe
