#include "src/worker/checks/carried_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "src/worker/checks/elements.hpp"

namespace gpubench {

std::vector<const CaseBuffer*> outputs_without_state(ResultChecker& checker) {
  std::vector<const CaseBuffer*> outputs = checker.buffers().with_role(BufferRole::output);
  const auto& resets = checker.checks().resets;
  if (!checker.on_any_rank(!resets.empty() && !outputs.empty())) {
    return outputs;
  }
  std::map<const CaseBuffer*, std::uint64_t> digests;
  for (const CaseBuffer* output : outputs) {
    checker.poison(*output, Poison::huge);
    digests[output] = checker.digest_of(*output);
  }
  std::ranges::for_each(resets, [](const auto& reset) { reset(); });
  checker.device().wait();
  std::erase_if(outputs, [&](const CaseBuffer* output) {
    return checker.digest_of(*output) != digests[output];
  });
  return outputs;
}

bool repeats_without_reset(ResultChecker& checker, const std::vector<const CaseBuffer*>& outputs) {
  constexpr int calls = 2;
  const auto written_in = [&](const CaseBuffer* output) {
    return output->size - count_elements(checker.device().place(), *output).poisoned;
  };
  checker.set_up({});
  checker.call_and_wait();
  std::map<const CaseBuffer*, std::int64_t> written;
  for (const CaseBuffer* output : outputs) {
    written[output] = written_in(output);
  }
  for (int call = 0; call < calls; ++call) {
    for (const CaseBuffer* output : outputs) {
      checker.poison(*output, Poison::nan);
    }
    checker.device().wait();
    checker.prepare(0);
    checker.call_and_wait();
    for (const CaseBuffer* output : outputs) {
      if (const std::int64_t now = written_in(output); 2 * now < written[output]) {
        throw WrongResult(fmt::format(
            "without before_check(), which timed calls do not get, the call writes {} elements of "
            "{} in place of {}; reset that state in the call, or in before_each()",
            now, checker.buffers().label_of(output->data), written[output]));
      }
    }
    if (checker.on_any_rank(checker.digest_of_results() != checker.last_checked_digest())) {
      return false;
    }
  }
  return true;
}

}  // namespace gpubench
