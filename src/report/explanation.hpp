// What --explain has found, for a terminal and in Markdown. Both are empty for another run.
#pragma once

#include <string>

#include "src/model/results.hpp"

namespace gpubench {

std::string explanations_text(const Results& results);
std::string explanations_markdown(const Results& results);

// Whether they show this counter of the case, so that its table need not.
bool is_shown_in_explanation(const CaseResult& result, const Metric& counter);

}  // namespace gpubench
