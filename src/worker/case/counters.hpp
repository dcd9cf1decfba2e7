// Stores a metric in a case's result, for bodies and collectors alike.
#pragma once

#include <gpubench/case.hpp>

#include "src/model/results.hpp"

namespace gpubench {

// `compare` judges it unless `better` is neither. Throws, failing the case, if it is not finite.
void set_counter(CaseResult& result, const std::string& name, double value, std::string unit,
                 Better better);

}  // namespace gpubench
