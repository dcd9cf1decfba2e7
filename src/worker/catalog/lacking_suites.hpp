// The built-in suites that this program was built without, and how to get them.
#pragma once

#include <string>

namespace gpubench {

// Throws UsageError if `name`, or its part before a slash, is such a suite.
void reject_lacking_suite(const std::string& name);

// A sentence that names them all. Empty if there are none, and in a user's own project.
std::string lacking_suites_note();

}  // namespace gpubench
