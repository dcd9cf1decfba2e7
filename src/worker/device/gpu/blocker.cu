#include <atomic>

#include "src/worker/device/gpu/blocker.hpp"
#include "src/worker/device/gpu/wall_clock.cuh"

namespace gpubench::gpu {
namespace {

__global__ void gpubench_blocking_kernel(Blocker::Flags* flags, std::uint32_t hold,
                                         std::uint64_t timeout, std::uint64_t release_delay) {
  const std::uint64_t start = wall_ticks();
  while (flags->released != hold) {
    if (wall_ticks() - start > timeout) {
      flags->expired = hold;
      return;
    }
  }
  wait_ticks(release_delay);
}

}  // namespace

Blocker::Blocker(Stream stream)
    : stream_(stream), memory_(allocate({false, stream}, 1, sizeof(Flags), Memory::pinned)) {
  flags().released = 0;
  flags().expired = 0;
}

Blocker::Hold Blocker::hold(double timeout_us, double release_delay_us) {
  gpubench_blocking_kernel<<<1, 1, 0, stream_>>>(&flags(), ++holds_, ticks_in(timeout_us),
                                                 ticks_in(release_delay_us));
  check_launch("launching the blocking kernel");
  return Hold(*this);
}

void Blocker::release() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  flags().released = holds_;
}

bool Blocker::expired() const {
  return flags().expired == holds_;
}

}  // namespace gpubench::gpu
