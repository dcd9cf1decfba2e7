// A Python script whose benchmarks this process serves, in place of any that are linked in. The
// process is then the user's interpreter, with gpubench loaded as a module.
#pragma once

#include <functional>
#include <string>

#include "src/protocol/progress.hpp"

namespace gpubench {

// Runs the script, which registers its benchmarks. Returns a digest of its code. Throws UsageError.
using ScriptLoader = std::function<std::string()>;

// Also records the commit of the script's repository, as that of an outside project.
void host_script(const std::string& path, ScriptLoader load);
bool hosts_script();

// Calls the loader, if there is one, once. What the script prints goes to standard error.
void load_hosted_script(const ProgressListener& listener);

// Of the hosted script, once it is loaded; else of the executable.
std::string code_digest();

}  // namespace gpubench
