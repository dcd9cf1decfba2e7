// `gpubench new`: a project with one suite, which builds as it stands.
#pragma once

#include <string>

namespace gpubench {

// Writes the folder `name`, and returns what to do next. Throws UsageError or MachineError.
std::string write_new_project(const std::string& name);

}  // namespace gpubench
