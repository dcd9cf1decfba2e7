#include "src/worker/checks/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include <gpubench/error.hpp>

#include "src/worker/checks/elements.hpp"

namespace gpubench {
namespace {

// Value::spelled() is for axes, which hold no NaN or infinity.
std::string number_text(const Value& value) {
  return value.kind() == Value::Kind::real ? fmt::format("{:.9g}", value.real()) : value.spelled();
}

template <class T>
T read_as(const unsigned char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// A check() need not say where it looked; with one result there is no doubt.
std::string buffer_text(const ResultChecker& checker, const Findings& found) {
  const auto results = result_buffers(checker.buffers(), checker.checks());
  const void* data = found.data == nullptr && results.size() == 1 ? results[0].data : found.data;
  return checker.buffers().holding(data) == nullptr ? ""
                                                    : " in " + checker.buffers().label_of(data);
}

bool still_holds_poison(const ResultChecker& checker, Poison poison, const Findings& found) {
  const CaseBuffer* buffer = checker.buffers().holding(found.data);
  if (buffer == nullptr || buffer->role != BufferRole::output || buffer->data != found.data ||
      found.worst_index < 0 || found.worst_index >= buffer->size) {
    return false;
  }
  std::vector<unsigned char> element(buffer->element_bytes);
  copy_and_wait(checker.device().place(), element.data(),
                static_cast<const char*>(found.data) + found.worst_index * element.size(),
                element.size());
  return std::ranges::all_of(element, [&](auto byte) { return Poison{byte} == poison; });
}

// Repeats the call with one band changed at a time, to see which of them reaches the result.
std::optional<std::string> find_stray_read(ResultChecker& checker, const CallSetup& setup) {
  if (!checker.body().is_repeatable || checker.body().ranks != nullptr) {
    return std::nullopt;
  }
  const auto repeated = [&] {
    checker.set_up(setup);
    checker.call_and_wait();
    return checker.digest_of_results();
  };
  GuardBands& bands = checker.bands();
  const std::uint64_t wrong = checker.last_checked_digest();
  const BandPoison other =
      bands.poison() == BandPoison::ordinary ? BandPoison::huge : BandPoison::ordinary;
  try {
    for (const GuardBand& band : bands.all()) {
      bands.fill_one(band, other);
      const bool differs = repeated() != wrong;
      bands.fill_one(band, bands.poison());
      if (differs) {
        // Unless the wrong result comes back, it just varies from call to call.
        return repeated() == wrong ? std::optional(bands.place_text(band)) : std::nullopt;
      }
    }
  } catch (const std::exception&) {
    return std::nullopt;  // the wrong result is still the thing to report
  }
  return std::nullopt;
}

std::string likely_cause(ResultChecker& checker, const CallSetup& setup, const Findings& found) {
  constexpr double small_error = 0.02;
  if (still_holds_poison(checker, setup.poison, found)) {
    return "the call has not written it; see to the grid's size and the bounds";
  }
  if (const auto place = find_stray_read(checker, setup)) {
    return fmt::format("the call reads {}; look for a missing bounds check", *place);
  }
  if (checker.result_of_other_inputs() == checker.last_checked_digest()) {
    return "an earlier call on other inputs gave the same result, so it is cached or ignores them";
  }
  if (found.worst_error > 0 && found.worst_error < small_error) {
    const bool are_few = found.wrong < found.checked / 10;
    return fmt::format("the error is small ({:.1e}), so look at the precision and the tolerance{}",
                       found.worst_error,
                       are_few ? "; values near zero need an absolute one"
                               : ", or for a factor that is slightly off");
  }
  if (checker.checked_calls() > std::ssize(checker.checks().extra_inputs)) {
    return "earlier calls were right, so look for a race, or for state that calls leave behind";
  }
  if (checker.result_of_other_inputs() &&
      !checker.buffers().with_role(BufferRole::scratch).empty()) {
    return "look at the indexing and the arithmetic, or for state that an earlier call on other "
           "inputs left in scratch: before_check() can reset it";
  }
  return "look at the indexing and the arithmetic";
}

}  // namespace

std::string element_text(const BufferView& buffer, const unsigned char* bytes) {
  if (buffer.type == ElementType::f32 || buffer.type == ElementType::f64) {
    return buffer.type == ElementType::f32 ? fmt::to_string(read_as<float>(bytes))
                                           : fmt::to_string(read_as<double>(bytes));
  }
  std::uint64_t bits = 0;
  const std::size_t shown = std::min(sizeof bits, buffer.element_bytes);
  std::memcpy(&bits, bytes, shown);
  return fmt::format("0x{:0{}x}", bits, 2 * shown);
}

std::string describe_changed_input(ResultChecker& checker, const CaseBuffer& input,
                                   const Filler& fill, std::uint64_t digest_before) {
  const Place place = checker.device().place();
  std::string where;
  try {
    const Allocation memory = allocate(place, input.size, input.element_bytes);
    BufferView original = input;
    original.data = memory.get();
    fill(original.data);
    // The set-up or a hook may have changed what the generator gave.
    if (checker.digest_of(original) == digest_before) {
      const std::int64_t index = first_difference(place, input, original.data).value_or(0);
      const auto text_in = [&](const BufferView& buffer) {
        std::vector<unsigned char> element(input.element_bytes);
        copy_and_wait(place, element.data(),
                      static_cast<const char*>(buffer.data) + index * element.size(),
                      element.size());
        return element_text(input, element.data());
      };
      where = fmt::format("; the first bad index is {}: got {}, where it held {}", index,
                          text_in(input), text_in(original));
    }
  } catch (const OutOfMemory&) {
    where = "; there is no memory to find out where";
  }
  return fmt::format("the call has changed {}{}; make a buffer that it may change with in_place()",
                     checker.buffers().label_of(input.data), where);
}

std::string describe_wrong_result(ResultChecker& checker, const CallSetup& setup,
                                  const Check& check, const Findings& found) {
  return fmt::format("{} of {} {} are wrong{}; the first is at index {}: got {}, expected {}; {}",
                     found.wrong, found.checked, check.subject, buffer_text(checker, found),
                     found.worst_index, number_text(found.got), number_text(found.expected),
                     likely_cause(checker, setup, found));
}

}  // namespace gpubench
