// Finds out what a body's before_check() hooks are for. They may reset state that calls carry, or
// only prepare a check, and timed calls do not get them.
#pragma once

#include "src/worker/checks/result_checker.hpp"

namespace gpubench {

// The outputs that the hooks leave alone. Poison would destroy the state in the others.
std::vector<const CaseBuffer*> outputs_without_state(ResultChecker& checker);

// Whether calls without the hooks give the checked result again, bit for bit. Throws WrongResult if
// they leave most of one of these outputs unwritten, since they would be timed doing little.
bool repeats_without_reset(ResultChecker& checker, const std::vector<const CaseBuffer*>& outputs);

}  // namespace gpubench
