// Whether a spin lasts as long as it was asked to, by the host's clock.
#pragma once

#include <algorithm>
#include <chrono>

#include <gpubench/findings.hpp>
#include <gpubench/memory.hpp>

namespace gpubench {

using Microseconds = std::chrono::duration<double, std::micro>;

// Uses a spin long enough that the launch cannot hide a shortfall.
Findings check_spin(Place place, double duration_us, const auto& spin_for) {
  constexpr double clocks_may_differ_by = 0.01;
  const double asked_us = std::max(duration_us, 1000.0);
  const Temporary<char> marker(place, 1);
  const char any_byte = 0;
  const auto start = std::chrono::steady_clock::now();
  spin_for(asked_us);
  copy_and_wait(place, marker.buffer().data(), &any_byte, 1);
  const double taken_us = Microseconds(std::chrono::steady_clock::now() - start).count();
  const bool is_short = taken_us < asked_us * (1 - clocks_may_differ_by);
  return {.checked = 1, .wrong = is_short ? 1 : 0, .got = taken_us, .expected = asked_us};
}

}  // namespace gpubench
