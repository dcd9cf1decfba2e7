// Runs one case's body.
#pragma once

#include "src/protocol/progress.hpp"
#include "src/worker/catalog/registry.hpp"
#include "src/worker/context.hpp"

namespace gpubench {

// Whatever the body throws becomes the result's status and reason.
CaseResult run_case(WorkerContext& context, const Definition& benchmark, const CaseSpec& spec,
                    const ProgressListener& listener);

}  // namespace gpubench
