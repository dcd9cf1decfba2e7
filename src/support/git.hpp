// Asks git about a repository.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpubench {

// Whole or abbreviated. Text from a file must pass this before git sees it, or it could be a flag.
bool is_commit_hash(const std::string& text);

// The first 12 digits.
std::string short_commit(const std::string& commit);

// What git prints when it is run in `folder`, without the last line's end. Nothing if it fails or
// is not installed. Ctrl-C does not end it.
std::optional<std::string> git_output(const std::string& folder,
                                      const std::vector<std::string>& arguments);

// The same as lines, with git's messages on standard error. Throws UsageError if it fails.
std::vector<std::string> git_lines(const std::string& folder,
                                   const std::vector<std::string>& arguments);

}  // namespace gpubench
