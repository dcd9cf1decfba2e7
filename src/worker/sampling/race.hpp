// The quick measurement by which `gpubench tune` ranks points. Its times are never reported as
// gains.
#pragma once

#include "src/worker/sampling/sampler.hpp"

namespace gpubench {

// Takes three samples, and stops if the least is above `cutoff_us`. Otherwise it takes up to 16 new
// ones. It ignores the setup's settings, and never rests the card.
Measurement race(const SamplerSetup& setup, double cutoff_us);

}  // namespace gpubench
