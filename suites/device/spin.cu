// A kernel of known length, against which the timers themselves can be judged.
#include <algorithm>
#include <chrono>

#include <gpubench/gpubench.hpp>
#include <gpubench/streaming.hpp>

namespace gpubench {
namespace {

using std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

void spin_for(const Case& c, double duration_us) {
  if (c.on_host()) {
    const auto end = steady_clock::now() + Microseconds(duration_us);
    while (steady_clock::now() < end) {
    }
  } else if constexpr (built_for_gpu) {
    streaming::spin(duration_us, c.place().stream);
  }
}

// By the host's clock, on a spin long enough that the launch cannot hide a shortfall.
Findings check_length(const Case& c, double duration_us) {
  const double asked_us = std::max(duration_us, 1000.0);
  const Temporary<char> marker(c.place(), 1);
  char on_host = 0;
  const auto start = steady_clock::now();
  spin_for(c, asked_us);
  copy_and_wait(c.place(), marker.buffer().data(), &on_host, 1);
  const double taken_us = Microseconds(steady_clock::now() - start).count();
  constexpr double clocks_may_differ_by = 0.01;
  const bool is_short = taken_us < asked_us * (1 - clocks_may_differ_by);
  return {.checked = 1, .wrong = is_short ? 1 : 0, .got = taken_us, .expected = asked_us};
}

void spin(Case& c) {
  const double duration_us = c.real("duration");
  c.check("lengths in microseconds", [&] { return check_length(c, duration_us); });
  c.measure([&](Stream) { spin_for(c, duration_us); });
}

GPUBENCH("device", "spin", spin)
    .describe("Waits this many microseconds by the device's own clock")
    .axis("duration", {1.0, 10.0, 100.0}, {.least = 0, .most = 1e7})
    .also_on_host();

}  // namespace
}  // namespace gpubench
