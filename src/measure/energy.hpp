// Energy per call, from a loop of its own.
#pragma once

#include <functional>
#include <optional>

#include "src/measure/instruments.hpp"

namespace gpubench {

struct Energy {
  double joules_per_call;
  double watts;
};

// `run_calls` makes that many calls back to back and waits for them. The figure is the whole
// card's, idle draw included. Nothing if the card has no energy counter.
std::optional<Energy> measure_energy(Sensors& sensors, Clock& clock, double call_us,
                                     const std::function<void(std::int64_t)>& run_calls);

}  // namespace gpubench
