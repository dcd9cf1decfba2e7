// Says what is wrong with a result, and what the likely cause is.
#pragma once

#include "src/worker/checks/result_checker.hpp"

namespace gpubench {

// The buffers must still hold the wrong result. To find its cause, this may make further calls.
std::string describe_wrong_result(ResultChecker& checker, const CallSetup& setup,
                                  const Check& check, const Findings& found);

// `fill` made the input, whose digest was `digest_before` until a call changed it.
std::string describe_changed_input(ResultChecker& checker, const CaseBuffer& input,
                                   const Filler& fill, std::uint64_t digest_before);

// `bytes` is one of the buffer's elements, on the host.
std::string element_text(const BufferView& buffer, const unsigned char* bytes);

}  // namespace gpubench
