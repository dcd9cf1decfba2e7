// Jacobi sweeps for Laplace's equation. A grid has at most longest_side rows and columns.
#pragma once

#include "kernels/jacobi/pass.hpp"

namespace gpubench::jacobi {

inline constexpr int longest_side = 1 << 17;

// One sweep.
void sweep_plain(const Pass& pass, Stream stream);
void sweep_streaming(const Pass& pass, Stream stream);

// As many sweeps as it can, of at most `wanted` and the halo's depth. Returns how many.
int sweep_blocked(const Pass& pass, int wanted, Stream stream);

// One sweep, on the calling thread.
void sweep_on_host(const Pass& pass);

}  // namespace gpubench::jacobi
