// What a check allows, and what it found.
#pragma once

#include <cstdint>

#include <gpubench/value.hpp>

namespace gpubench {

// A value passes if |got - expected| <= absolute + relative * |expected|.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

// The outcome of a check. The case fails if `wrong` is above 0.
struct Findings {
  std::int64_t checked = 0;  // elements
  std::int64_t wrong = 0;
  // These four describe the first wrong element or, if none is wrong, the least accurate one.
  std::int64_t worst_index = 0;
  double worst_error = -1;  // relative, with the absolute allowance counted in; infinite for NaN
  Value got{};
  Value expected{};
  const void* data = nullptr;  // where the elements begin, so that a message can name their buffer

  // Takes in the findings on the elements that follow those checked so far.
  void append(const Findings& next) {
    if (wrong == 0 && (next.wrong > 0 || next.worst_error > worst_error)) {
      worst_index = checked + next.worst_index;
      worst_error = next.worst_error;
      got = next.got;
      expected = next.expected;
    }
    data = checked == 0 ? next.data : data;
    checked += next.checked;
    wrong += next.wrong;
  }
};

}  // namespace gpubench
