// Issuing several loads before the first is used, so that their latencies overlap.
#pragma once

#include <gpubench/backend.hpp>

namespace gpubench::kernels {

// Calls use(i, load(i)) for each i below Depth, with all the loads in flight together.
template <int Depth, class Load, class Use>
__device__ void load_then_use(Load load, Use use) {
  decltype(load(0)) loaded[Depth];
#pragma unroll
  for (int i = 0; i < Depth; ++i) {
    loaded[i] = load(i);
  }
#pragma unroll
  for (int i = 0; i < Depth; ++i) {
    use(i, loaded[i]);
  }
}

}  // namespace gpubench::kernels
