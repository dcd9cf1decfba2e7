// A scan across the blocks of a grid in a single pass: decoupled look-back (Merrill and Garland,
// 2016). A block publishes its tile's aggregate, combines those of the tiles before it back to the
// nearest inclusive prefix, and then publishes its own inclusive prefix.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/common/scan.hpp"
#include "kernels/common/tile_state.hpp"

namespace gpubench::kernels {

// A whole sector of 32 bytes, since writes to a slot would delay the readers of its neighbour.
struct alignas(32) LookbackSlot {
  WordPair words;
};

// Every thread of a block of `Threads` constructs one, loads tile number tile(), and calls
// scan_tile() and then look_back(). Each of the three has a barrier.
template <class Op, int Threads>
class DecoupledLookback {
 public:
  using State = typename Op::State;

  // A slot for each block of the grid; see tile_state.hpp.
  __device__ DecoupledLookback(Word* counter, LookbackSlot* slots)
      : tile_state_(slots, claim_tile(counter, slots)), counter_(counter) {}

  __device__ int tile() const { return tile_state_.number(); }
  __device__ bool is_last_tile() const { return tile_state_.is_last(); }

  // Scans the block's threads, and publishes their aggregate. TileOp may be Op with a narrower
  // count, which is enough within a tile.
  template <class TileOp = Op>
  __device__ BlockScanResult<typename TileOp::State> scan_tile(typename TileOp::State of_thread) {
    const auto scanned = block_exclusive_scan<TileOp, Threads>(of_thread);
    aggregate_ = scanned.aggregate;
    if (thread_index() == 0) {
      tile_state_.publish(tile(), TileStatus::aggregate, aggregate_);
    }
    return scanned;
  }

  // Waits for the earlier tiles, and returns the result of them all.
  __device__ State look_back() const {
    __shared__ State shared_prefix;
    if (warp_index() == 0) {
      tile_state_.prepare_next_launch(counter_);
      const State prefix = combine_earlier_tiles();
      if (gpu::own_lane() == 0) {
        tile_state_.publish(tile(), TileStatus::inclusive, Op::combine(prefix, aggregate_));
        shared_prefix = prefix;
      }
    }
    __syncthreads();
    return shared_prefix;
  }

 private:
  using Entry = typename TileState<State, LookbackSlot>::Entry;

  // Also prefetches slots into L2, or their first readers would wait for DRAM.
  __device__ static TileCounter claim_tile(Word* counter, const LookbackSlot* slots) {
    constexpr unsigned prefetch_distance = 256;
    __shared__ TileCounter claimed;
    if (thread_index() == 0) {
      const unsigned ahead = std::min(blockIdx.x + prefetch_distance, gridDim.x - 1);
      gpu::prefetch(slots + blockIdx.x);
      gpu::prefetch(slots + ahead);
      claimed = TileCounter::fetch_and_increment(counter);
    }
    __syncthreads();
    return claimed;
  }

  // By one warp, which reads a window of one slot per lane, and moves it back until it holds an
  // inclusive prefix.
  __device__ State combine_earlier_tiles() const {
    State prefix = Op::identity();
    for (int slot = tile() - gpu::warp_size + gpu::own_lane();;) {
      const Entry entry =
          slot < 0 ? Entry{TileStatus::inclusive, Op::identity()} : tile_state_.read(slot);
      const std::uint64_t inclusive = gpu::ballot(entry.status == TileStatus::inclusive);
      // An inclusive prefix in a later lane already covers this lane's tile.
      const bool is_needed = inclusive >> gpu::own_lane() >> 1 == 0;
      if (gpu::ballot(is_needed && entry.status == TileStatus::invalid) != 0) {
        continue;
      }
      const State window = warp_inclusive_scan<Op>(is_needed ? entry.state : Op::identity());
      prefix = Op::combine(from_last_lane(window), prefix);
      if (inclusive != 0) {
        return prefix;
      }
      slot -= gpu::warp_size;
    }
  }

  TileState<State, LookbackSlot> tile_state_;
  Word* counter_;
  State aggregate_{};
};

}  // namespace gpubench::kernels
