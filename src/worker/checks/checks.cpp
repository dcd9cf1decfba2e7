#include "src/worker/checks/checks.hpp"

#include <algorithm>
#include <utility>

namespace gpubench {

// Any other buffer would still hold the reference call's result, and a call that does nothing
// would pass.
void Checks::add_reference_call(const CaseBuffer* result, std::function<void()> call) {
  if (result == nullptr ||
      (result->role != BufferRole::output && result->role != BufferRole::in_place)) {
    throw std::invalid_argument("expect_same_as() needs a buffer from output() or in_place()");
  }
  reference_calls.push_back(std::move(call));
}

void Checks::add_extra_input(std::string description, const CaseBuffer* input, Filler fill) {
  if (input == nullptr || !input->fill) {
    throw std::invalid_argument("also_check_with() needs a buffer from input() or in_place()");
  }
  extra_inputs.push_back({std::move(description), input, std::move(fill)});
}

bool Checks::has_custom_check() const {
  return std::ranges::any_of(all, [](const Check& check) { return !check.values; });
}

}  // namespace gpubench
