// Says what is wrong with a result, and what the likely cause is.
#pragma once

#include "src/worker/checks/result_checker.hpp"

namespace gpubench {

// The buffers must still hold the wrong result. To find its cause, this may make further calls.
std::string describe_wrong_result(ResultChecker& checker, const CallSetup& setup,
                                  const Check& check, const Findings& found);

}  // namespace gpubench
