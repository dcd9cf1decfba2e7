// The allocator that Thrust gets. It caches freed blocks, so only a case's first call, which
// is not timed, allocates.
#pragma once

#include <algorithm>
#include <vector>

#include <gpubench/memory.hpp>

namespace gpubench::primitives::suite {

// For work on one stream, where a block can be reused before its last user has run.
class ScratchPool {
 public:
  using value_type = char;

  explicit ScratchPool(Place place) : place_(place) {}

  char* allocate(std::ptrdiff_t bytes) {
    auto block = std::ranges::find_if(
        blocks_, [&](const Block& one) { return !one.in_use && one.bytes == bytes; });
    if (block == blocks_.end()) {
      block = blocks_.insert(block, {gpubench::allocate(place_, bytes, 1), bytes});
    }
    block->in_use = true;
    return static_cast<char*>(block->memory.get());
  }

  void deallocate(const char* data, std::size_t /*bytes*/) {
    for (Block& block : blocks_) {
      block.in_use = block.in_use && block.memory.get() != data;
    }
  }

 private:
  struct Block {
    Allocation memory;
    std::ptrdiff_t bytes;
    bool in_use = false;
  };

  Place place_;
  std::vector<Block> blocks_;
};

}  // namespace gpubench::primitives::suite
