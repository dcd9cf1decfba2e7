// Results as RFC 4180 CSV: one row per case, one column per parameter.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

std::string results_csv(const std::vector<CaseResult>& cases);

// If there are several runs, a last column names the source of each row.
std::string runs_csv(const std::vector<Results>& runs);

// No axis may take one of these names.
bool is_csv_column(std::string_view name);

}  // namespace gpubench
