// `gpubench new`: a project with one suite and its CI jobs, which work as they stand.
#pragma once

#include <string>

namespace gpubench {

enum class Language { cpp, python };

// Writes the folder `name`, and returns what to do next. Throws UsageError or MachineError.
std::string write_new_project(const std::string& name, Language language);

}  // namespace gpubench
