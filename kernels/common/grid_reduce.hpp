// A reduction over the whole grid without a second launch: every block publishes its result, and
// the block that started last combines them.
#pragma once

#include "kernels/common/block_reduce.hpp"
#include "kernels/common/tile_state.hpp"

namespace gpubench::kernels {

struct ReduceSlot {
  WordPair words;
};

// Every thread constructs one and calls finish(). Op must be commutative.
template <class Op>
class GridReduce {
 public:
  using State = typename Op::State;

  // A slot for each block of the grid; see tile_state.hpp. Construct it before reading the input,
  // which then hides the latency of the counter.
  __device__ GridReduce(Word* counter, ReduceSlot* slots) : counter_(counter), slots_(slots) {
    if (thread_index() == 0 && gridDim.x > 1) {
      claimed_ = TileCounter::fetch_and_increment(counter);
      gpu::prefetch(slots + blockIdx.x);
    }
  }

  // One thread of the grid calls on_grid(the result). If there are several blocks, one thread of
  // each first calls on_block(its block's result).
  template <class OnBlock, class OnGrid>
  __device__ void finish(State of_thread, OnBlock on_block, OnGrid on_grid) const {
    __shared__ TileCounter shared_claimed;
    if (thread_index() == 0) {
      shared_claimed = claimed_;
    }
    const State of_block = block_reduce<Op>(of_thread);
    if (gridDim.x == 1) {
      if (thread_index() == 0) {
        on_grid(of_block);
      }
      return;
    }
    const TileState<State, ReduceSlot> tile_state(slots_, shared_claimed);
    if (thread_index() == 0) {
      on_block(of_block);
      tile_state.publish(static_cast<int>(blockIdx.x), TileStatus::aggregate, of_block);
    }
    if (warp_index() == 0) {
      tile_state.prepare_next_launch(counter_);
    }
    if (tile_state.is_last()) {
      __syncthreads();
      const State of_grid = block_reduce<Op>(combine_slots(tile_state));
      if (thread_index() == 0) {
        on_grid(of_grid);
      }
    }
  }

  template <class OnGrid>
  __device__ void finish(State of_thread, OnGrid on_grid) const {
    finish(of_thread, [](State) {}, on_grid);
  }

 private:
  // This thread's part of the slots. Blocks end roughly in order, so only the last read has to
  // wait.
  __device__ static State combine_slots(const TileState<State, ReduceSlot>& tile_state) {
    State result = Op::identity();
    for (int slot = thread_index(); slot < static_cast<int>(gridDim.x);) {
      if (const auto entry = tile_state.read(slot); entry.status != TileStatus::invalid) {
        result = Op::combine(result, entry.state);
        slot += block_size();
      }
    }
    return result;
  }

  Word* counter_;
  ReduceSlot* slots_;
  TileCounter claimed_{};
};

}  // namespace gpubench::kernels
