// Jacobi sweeps for Laplace's equation. A grid has at most longest_side rows and columns.
#pragma once

#include <array>

#include "pass.hpp"

namespace gpubench::jacobi {

inline constexpr int longest_side = 1 << 17;

// One sweep.
void sweep_plain(const Pass& pass, Stream stream);
void sweep_streaming(const Pass& pass, Stream stream);

// The numbers of sweeps that one blocked pass can make.
inline constexpr std::array pass_depths{deepest_pass, 4, 1};

// The largest of pass_depths that is at most `sweeps`.
constexpr int deepest_within(int sweeps) {
  for (const int depth : pass_depths) {
    if (depth <= sweeps) {
      return depth;
    }
  }
  return 1;
}

// `depth` is one of pass_depths, and at most the halo's.
void sweep_blocked(const Pass& pass, int depth, Stream stream);

// Any depth up to the halo's, on the calling thread.
void sweep_on_host(const Pass& pass, int depth);

}  // namespace gpubench::jacobi
