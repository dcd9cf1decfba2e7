// The parts of the two tuned passes that a training step puts in another order.
#pragma once

#include "kernels/tbe/sort_ids.hpp"

namespace gpubench::tbe {

// forward_tuned, which may begin while the previous kernel runs, but does not end before it.
void forward_beside_previous_kernel(const Tables& tables, const Request& request, Elements output,
                                    Stream stream);

// What is left of backward_tuned once the workspace holds the sorted ids.
void update_sorted(const Tables& tables, const Request& request, Elements gradient,
                   const Optimizer& optimizer, const Workspace& workspace, Stream stream);

}  // namespace gpubench::tbe
