// Integer arithmetic for host and device code.
#pragma once

namespace gpubench {

template <class Integer>
constexpr Integer divide_up(Integer count, Integer divisor) {
  return (count + divisor - 1) / divisor;
}

}  // namespace gpubench
