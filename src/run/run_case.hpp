// One case, from its blank result to its outcome.
#pragma once

#include "src/plan/registry.hpp"
#include "src/run/station.hpp"

namespace gpubench {

// Whatever the body throws becomes the result's status and reason.
CaseResult run_case(Station& station, const Definition& benchmark, const CaseResult& blank,
                    const ProgressListener& listener);

CaseResult ended(CaseResult blank, Status status, std::string reason_code, std::string reason);

}  // namespace gpubench
