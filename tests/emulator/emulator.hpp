// Runs HIP kernels on the CPU, on one thread. Each lane is a fiber, which runs until it needs other
// lanes or blocks. The headers under include/ are written on these functions.
//
// The environment sets the schedule, since a race shows under one and hides under another:
//   EMULATOR_REVERSED=1          lanes and warps take their turns from the last to the first
//   EMULATOR_RESIDENT_BLOCKS=N   how many blocks may have started and not ended; 6 by default
//   EMULATOR_SHARED_KIB=N        the shared memory of a block; 64 by default, and 160 on gfx950
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

// NOLINTBEGIN(readability-identifier-naming): HIP's names
struct dim3 {
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  unsigned x;
  unsigned y;
  unsigned z;
};

// Of the running lane.
inline dim3 threadIdx;
inline dim3 blockIdx;
inline dim3 blockDim;
inline dim3 gridDim;
// NOLINTEND(readability-identifier-naming)

namespace gpubench::emulator {

// Fills memory that nothing has written, and what is read from a lane that is not taking part. As a
// float or an index it is huge. A NaN would pass through fmaxf unseen.
inline constexpr unsigned char poison = 0x7b;

struct Settings {
  bool is_reversed;
  int resident_blocks;
  std::size_t max_shared_bytes;
};

Settings& settings();

int warp_size();

// Calls `kernel` on every thread of the grid, and returns when all have ended. Returns false, and
// runs nothing, if an AMD GPU would refuse the launch.
bool run_grid(dim3 grid, dim3 block, std::size_t shared_bytes, const std::function<void()>& kernel);

// The rest is for a running lane.

int lane_index();
void* dynamic_shared_memory();
std::uint64_t shuffle(std::uint64_t value, int from_lane);
std::uint64_t ballot(bool vote);
void sync_warp();

// Returns how many threads voted.
int sync_block(bool vote);

// Lets other warps and blocks run.
void yield();

}  // namespace gpubench::emulator
