// Kernels' names and facts, as people read them.
#pragma once

#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

// "scale", for "void mine::scale<float, 4>(float const*, float*)".
std::string short_kernel_name(const std::string& name);

struct KernelFact {
  std::string name;   // its key in a result file
  std::string value;  // empty if it is not known
};

// The same facts in the same order for every kernel. None of them varies from run to run.
std::vector<KernelFact> kernel_facts(const KernelRecord& kernel);

}  // namespace gpubench
