// Reads the file that --accept names.
#pragma once

#include "src/analysis/comparable.hpp"
#include "src/analysis/compare_options.hpp"

namespace gpubench {

// A line stays in the file after its pull request is merged, and must not excuse the next slowdown
// too. So those that git shows in the file at the commit of every BASE file are spent; a further
// copy of one is not. Nothing if the path is empty. Throws UsageError.
std::vector<Acceptance> read_acceptances(const std::string& path, const Files& base);

// The same for lines that were read before, and another BASE.
Acceptances with_spent_marked(Acceptances acceptances, const std::string& path, const Files& base);

}  // namespace gpubench
