// What a body has declared about the checking of its result.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <gpubench/error.hpp>
#include <gpubench/findings.hpp>

#include "src/worker/case/buffers.hpp"

namespace gpubench {

// The byte that fills the outputs. The two take turns, so that a right value which equals one
// cannot hide a missing write. As floats of any width they are NaN and huge.
enum class Poison : unsigned char { nan = 0xff, huge = 0x7b };

constexpr Poison other_than(Poison poison) {
  return poison == Poison::nan ? Poison::huge : Poison::nan;
}

inline constexpr std::int64_t all_elements = std::numeric_limits<std::int64_t>::max();

struct Check {
  std::string subject;
  std::function<Findings(std::int64_t max_elements)> evaluate;
  std::optional<BufferView> values;  // nothing for check(), which may read anything
};

// From also_check_with().
struct ExtraInput {
  std::string description;
  const CaseBuffer* buffer;
  Filler fill;
};

struct Checks {
  std::vector<Check> all;
  std::vector<std::function<void()>> resets;           // from before_check()
  std::vector<std::function<void()>> reference_calls;  // each leaves what a check expects
  std::vector<ExtraInput> extra_inputs;

  // Both throw if the buffer is of the wrong kind.
  void add_reference_call(const CaseBuffer* result, std::function<void()> call);
  void add_extra_input(std::string description, const CaseBuffer* input, Filler fill);

  bool has_custom_check() const;
};

}  // namespace gpubench
