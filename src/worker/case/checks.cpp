#include "src/worker/case/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "src/worker/case/digest.hpp"

namespace gpubench {
namespace {

// Value::spelled() is for axes, which hold no NaN or infinity.
std::string number_text(const Value& value) {
  return value.kind() == Value::Kind::real ? fmt::format("{:.9g}", value.real()) : value.spelled();
}

}  // namespace

void Checks::add(std::string subject, std::function<Findings()> evaluate) {
  checks_.push_back({std::move(subject), std::move(evaluate)});
}

// Any other buffer would still hold the reference call's result, and a call that does nothing
// would pass.
void Checks::add_reference_call(const void* result, std::function<void()> call) {
  const CaseBuffer* buffer = buffers_.holding(result);
  if (buffer == nullptr ||
      (buffer->role != BufferRole::output && buffer->role != BufferRole::in_place)) {
    throw std::invalid_argument("expect_same_as() needs a buffer from output() or in_place()");
  }
  reference_calls_.push_back(std::move(call));
}

void Checks::add_extra_input(std::string description, const void* data, Filler fill) {
  const CaseBuffer* buffer = buffers_.holding(data);
  if (buffer == nullptr || buffer->data != data || !buffer->fill) {
    throw std::invalid_argument("also_check_with() needs a buffer from input() or in_place()");
  }
  extra_inputs_.push_back({std::move(description), buffer, std::move(fill)});
}

void Checks::check_extra_inputs(const CheckedCall& call) {
  for (const ExtraInput& extra : extra_inputs_) {
    const auto prepare = [&] {
      call.prepare();
      extra.fill(extra.buffer->data);  // last, since the hooks refill what is changed in place
    };
    check_call({prepare, call.call_and_wait}, fmt::format("with {}, ", extra.description));
    extra.buffer->refill();
  }
}

// Two poisons in turn, so that a value which happens to equal one cannot hide a missing write.
// As floats of any width, the first is NaN and the second is huge.
void Checks::set_up(const CheckedCall& call, bool poison_with_nan) {
  for (const CaseBuffer* output : buffers_.with_role(BufferRole::output)) {
    set_bytes(place_, output->data, poison_with_nan ? 0xff : 0x7b, output->bytes());
  }
  for (const auto& reset : resets_) {
    reset();
  }
  call.prepare();
}

// The references read the inputs after the call, and the samples must all see the same ones.
void Checks::call_watching_inputs(const CheckedCall& call) const {
  const auto digest = [&](const CaseBuffer* input) { return digest_of(place_, *input); };
  const auto inputs = buffers_.with_role(BufferRole::input);
  std::vector<std::uint64_t> before;
  std::ranges::transform(inputs, std::back_inserter(before), digest);
  call.call_and_wait();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (digest(inputs[i]) != before[i]) {
      throw WrongResult(fmt::format(
          "the call has changed input {} of {}; make a buffer that it may change with in_place()",
          i + 1, inputs.size()));
    }
  }
}

void Checks::check_call(const CheckedCall& call, const std::string& occasion) {
  poison_with_nan_ = !poison_with_nan_;
  for (const auto& reference_call : reference_calls_) {
    set_up(call, !poison_with_nan_);  // so that what neither writes does not match
    reference_call();
  }
  set_up(call, poison_with_nan_);
  if (std::exchange(has_watched_inputs_, true)) {
    call.call_and_wait();
  } else {
    call_watching_inputs(call);
  }
  for (const Check& check : checks_) {
    const Findings found = check.evaluate();
    if (found.wrong > 0) {
      throw WrongResult(
          fmt::format("{}{} of {} {} are wrong; the worst is at index {}: got {}, expected {}",
                      occasion, found.wrong, found.checked, check.subject, found.worst_index,
                      number_text(found.got), number_text(found.expected)));
    }
    if (found.checked > 0) {
      worst_error_ = std::max(worst_error_.value_or(0), found.worst_error);
    }
  }
}

}  // namespace gpubench
