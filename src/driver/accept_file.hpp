// Reads the file that --accept names.
#pragma once

#include "src/analysis/comparable.hpp"
#include "src/analysis/compare_options.hpp"

namespace gpubench {

// Nothing if the path is empty. Throws UsageError.
Acceptances read_acceptances(const std::string& path);

// A line stays in the file after its pull request is merged, and must not excuse the next slowdown
// too. So it is spent for each case that BASE measured at a commit whose file had the line; a
// further copy of the line is not. Only BASE's files for the GPU models of `next` count.
Acceptances with_spent_marked(Acceptances acceptances, const std::string& path, const Files& base,
                              const Files& next);

}  // namespace gpubench
