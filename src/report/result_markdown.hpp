// The tables of saved results as Markdown, with a section for each file.
#pragma once

#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

std::string runs_markdown(const std::vector<Results>& runs);

}  // namespace gpubench
