// Finds work of a call that two events on the given stream would not enclose.
#pragma once

#include "src/worker/device/device.hpp"
#include "src/worker/device/gpu/blocker.hpp"

namespace gpubench::gpu {

// Throws StrayWork.
CallFacts audit_streams(Device& device, Blocker& blocker, const TimedWork& work,
                        std::int64_t number, Audit when);

}  // namespace gpubench::gpu
