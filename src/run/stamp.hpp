// When, where and by which command a result file was made.
#pragma once

#include "src/results/model.hpp"

namespace gpubench {

void stamp(Context& context, std::vector<std::string> command,
           std::map<std::string, std::string> labels);

}  // namespace gpubench
