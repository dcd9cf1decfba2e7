// Records when, where and by which command a result file was made.
#pragma once

#include "src/model/results.hpp"

namespace gpubench {

void add_provenance(Context& context, std::vector<std::string> command,
                    std::map<std::string, std::string> labels);

}  // namespace gpubench
