// Times many calls in one graph, which resolves changes of nanoseconds in a short kernel.
#pragma once

#include "src/worker/device/device.hpp"
#include "src/worker/device/gpu/blocker.hpp"

namespace gpubench::gpu {

// A sample is a graph's time over its number of calls. `work.prepare` runs once before each graph,
// whose last call has the sample's turn. Sampling throws TimerRefused if no graph can hold the
// call.
std::unique_ptr<DeviceTimer> make_graph_timer(Device& device, Blocker& blocker,
                                              const TimedWork& work);

}  // namespace gpubench::gpu
