// Which facts of a case's kernels differ between two runs.
#pragma once

#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

struct KernelChange {
  std::string kernel;  // its short name
  std::string fact;    // a key of `kernels[]`; a kernel that only one side has changes `launches`
  std::string base;
  std::string next;
};

// A fact that either side lacks has not changed. A kernel whose template arguments or parameters
// differ is still the same kernel.
std::vector<KernelChange> kernel_changes(const std::vector<KernelRecord>& base,
                                         const std::vector<KernelRecord>& next);

}  // namespace gpubench
