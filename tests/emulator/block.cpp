#include "tests/emulator/block.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

#include <gpubench/gpu/warp.hpp>

// The linker's bounds of the section that holds every __shared__ variable.
extern char static_shared_begin[] asm("__start_emulated_shared") __attribute__((weak));
extern char static_shared_end[] asm("__stop_emulated_shared") __attribute__((weak));

namespace gpubench::emulator {
namespace {

using boost::context::fiber;

Lane* running_lane = nullptr;
Block* running_block = nullptr;
const std::function<void()>* running_kernel = nullptr;

// Boost's own would come from malloc, which is slow under ASan, or need two mappings each, of which
// Linux allows too few. Lanes live until the process ends.
struct MappedStack {
  static constexpr std::size_t bytes = std::size_t{128} << 10;

  static boost::context::stack_context allocate() {
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED) {
      throw std::bad_alloc();
    }
    // Stacks that all began at the end of a page would compete for the same sets of the cache.
    static std::size_t count = 0;
    const std::size_t size = bytes - ++count % 16 * 256;
    return {size, static_cast<char*>(memory) + size};
  }

  static void deallocate(boost::context::stack_context& /*stack*/) {}
};

std::uint64_t wait_for(Wait wait, std::uint64_t given = 0) {
  Lane& lane = *running_lane;
  lane.wait = wait;
  lane.given = given;
  lane.fiber = std::move(lane.fiber).resume();
  return lane.received;
}

std::vector<Lane*>& idle_lanes() {
  static auto& lanes = *new std::vector<Lane*>;
  return lanes;
}

Lane* take_lane() {
  if (!idle_lanes().empty()) {
    Lane* const lane = idle_lanes().back();
    idle_lanes().pop_back();
    return lane;
  }
  const auto run_kernels = [](fiber&& scheduler) -> fiber {
    running_lane->fiber = std::move(scheduler);
    for (;;) {
      (*running_kernel)();
      wait_for(Wait::ended);
    }
  };
  return new Lane{fiber(std::allocator_arg, MappedStack(), run_kernels)};
}

// Ends the wait of the lanes that are in this call. The warp's other lanes are in another branch.
void release(std::span<Lane* const> warp, Wait wait) {
  std::uint64_t votes = 0;
  for (Lane* lane : warp) {
    if (lane->wait == wait && wait == Wait::shuffle) {
      const auto from = static_cast<std::size_t>(lane->from_lane);
      const bool is_present = from < warp.size() && warp[from]->wait == wait;
      lane->received = is_present ? warp[from]->given : 0x0101010101010101U * poison;
    } else if (lane->wait == wait) {
      votes |= lane->given << lane->index;
    }
  }
  for (Lane* lane : warp) {
    if (lane->wait == wait) {
      lane->wait = Wait::nothing;
      lane->received = wait == Wait::shuffle ? lane->received : votes;
    }
  }
}

// Of exactly this size, so that ASan sees an access beyond it.
void* allocate_poisoned(std::size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, 128, bytes) != 0) {
    throw std::bad_alloc();
  }
  return std::memset(memory, poison, bytes);
}

}  // namespace

Block::Block(dim3 index, std::size_t shared_bytes, const std::function<void()>& kernel)
    : index_(index), kernel_(kernel), dynamic_shared_(allocate_poisoned(shared_bytes), std::free) {
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  lanes_.reserve(threads);
  for (unsigned i = 0; i < threads; ++i) {
    Lane* const lane = lanes_.emplace_back(take_lane());
    lane->thread = {i % blockDim.x, i / blockDim.x % blockDim.y, i / blockDim.x / blockDim.y};
    lane->index = static_cast<int>(i % gpu::warp_size);
    lane->wait = Wait::nothing;
  }
}

Block::~Block() {
  idle_lanes().insert(idle_lanes().end(), lanes_.begin(), lanes_.end());
}

bool Block::run() {
  running_block = this;
  running_kernel = &kernel_;
  blockIdx = index_;
  if (static_shared_.empty()) {
    std::fill(static_shared_begin, static_shared_end, static_cast<char>(poison));
  } else {
    std::copy(static_shared_.begin(), static_shared_.end(), static_shared_begin);
  }
  do {
    run_until_barrier_or_yield();
  } while (release_barrier());
  bool has_ended = true;
  for (Lane* lane : lanes_) {
    has_ended = has_ended && lane->wait == Wait::ended;
    lane->wait = lane->wait == Wait::yield ? Wait::nothing : lane->wait;
  }
  if (!has_ended) {
    static_shared_.assign(static_shared_begin, static_shared_end);
  }
  return has_ended;
}

void Block::run_until_barrier_or_yield() {
  constexpr std::size_t width = gpu::warp_size;
  const std::size_t warps = (lanes_.size() + width - 1) / width;
  for (std::size_t turn = 0; turn < warps; ++turn) {
    const std::size_t first = (settings().is_reversed ? warps - 1 - turn : turn) * width;
    run_warp(std::span(lanes_).subspan(first, std::min(width, lanes_.size() - first)));
  }
}

void Block::run_warp(std::span<Lane* const> warp) {
  const bool is_reversed = settings().is_reversed;
  for (;;) {
    Wait first = Wait::ended;
    for (std::size_t turn = 0; turn < warp.size(); ++turn) {
      Lane* const lane = warp[is_reversed ? warp.size() - 1 - turn : turn];
      if (lane->wait == Wait::nothing) {
        running_lane = lane;
        threadIdx = lane->thread;
        fiber waiting = std::move(lane->fiber).resume();
        lane->fiber = std::move(waiting);
      }
      first = std::min(first, lane->wait);
    }
    // A lane that has yielded may be on its way to the call that the others wait in.
    if (first == Wait::yield || first >= Wait::sync_block) {
      return;
    }
    release(warp, first);
  }
}

// As on a GPU, threads that have ended are not waited for.
bool Block::release_barrier() {
  std::uint64_t votes = 0;
  bool is_awaited = false;
  for (const Lane* lane : lanes_) {
    if (lane->wait == Wait::sync_block) {
      votes += lane->given;
      is_awaited = true;
    } else if (lane->wait != Wait::ended) {
      return false;
    }
  }
  for (Lane* lane : lanes_) {
    if (lane->wait == Wait::sync_block) {
      lane->wait = Wait::nothing;
      lane->received = votes;
    }
  }
  return is_awaited;
}

int warp_size() {
  return gpu::warp_size;
}

int lane_index() {
  return running_lane->index;
}

void* dynamic_shared_memory() {
  return running_block->dynamic_shared_.get();
}

std::uint64_t shuffle(std::uint64_t value, int from_lane) {
  running_lane->from_lane = from_lane & (gpu::warp_size - 1);
  return wait_for(Wait::shuffle, value);
}

std::uint64_t ballot(bool vote) {
  return wait_for(Wait::ballot, vote ? 1 : 0);
}

void sync_warp() {
  wait_for(Wait::sync_warp);
}

int sync_block(bool vote) {
  return static_cast<int>(wait_for(Wait::sync_block, vote ? 1 : 0));
}

void yield() {
  wait_for(Wait::yield);
}

}  // namespace gpubench::emulator
