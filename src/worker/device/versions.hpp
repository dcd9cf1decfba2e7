// The versions of what this process was built with, and of what it has loaded since.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace gpubench {

std::map<std::string, std::string>& known_versions();

std::string built_commit();         // empty if the source was not a git checkout
std::string built_commit_date();    // of that commit; of an outside project's own, in one
std::string built_architectures();  // of the GPU code; an outside project's own, in one
std::string build_digest();         // of the executable, so that uncommitted changes count too

// Why this build would be slower than it need be on a GPU of that architecture.
std::vector<std::string> build_warnings(const std::string& architecture);

}  // namespace gpubench
