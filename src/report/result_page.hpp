// Saved results as one HTML page that needs no network. The scripts in page/ draw it.
#pragma once

#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

std::string runs_page(const std::vector<Results>& runs);

}  // namespace gpubench
