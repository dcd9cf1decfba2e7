// Scans within a warp or a block, by the operators of operators.hpp.
#pragma once

#include "kernels/common/operators.hpp"
#include "kernels/common/thread.hpp"

namespace gpubench::kernels {

// Calls `shuffle` on each member of a state, since shuffles take no structs.
template <class State, class Shuffle>
__device__ State shuffle_members(State state, Shuffle shuffle) {
  return shuffle(state);
}

template <class Value, class Number, class Shuffle>
__device__ Counted<Value, Number> shuffle_members(Counted<Value, Number> state, Shuffle shuffle) {
  return {shuffle(state.count), shuffle(state.value)};
}

template <class State>
__device__ State from_earlier_lane(State state, int distance) {
  return shuffle_members(state, [&](auto member) { return gpu::shuffle_up(member, distance); });
}

template <class State>
__device__ State from_last_lane(State state) {
  return shuffle_members(state, [](auto member) { return gpu::shuffle(member, last_lane); });
}

// In a block's first warp, passing threadIdx.x as `lane` saves computing it.
template <class Op>
__device__ typename Op::State warp_inclusive_scan(typename Op::State state,
                                                  unsigned lane = gpu::own_lane()) {
#pragma unroll
  for (unsigned distance = 1; distance < gpu::warp_size; distance *= 2) {
    const auto earlier = from_earlier_lane(state, static_cast<int>(distance));
    if (lane >= distance) {
      state = Op::combine(earlier, state);
    }
  }
  return state;
}

template <class State>
struct BlockScanResult {
  State prefix;     // of the threads before this one
  State aggregate;  // of the whole block
};

// Every thread of a block of `Threads` calls this. It has one barrier, and needs another before a
// second call. If the block has more, up to `MaxThreads`, the others call it too but do not count.
template <class Op, int Threads, int MaxThreads = Threads>
__device__ BlockScanResult<typename Op::State> block_exclusive_scan(typename Op::State of_thread) {
  using State = typename Op::State;
  constexpr int warps = Threads / gpu::warp_size;
  __shared__ State warp_aggregates[MaxThreads / gpu::warp_size];
  const State inclusive = warp_inclusive_scan<Op>(of_thread);
  if (gpu::own_lane() == last_lane) {
    warp_aggregates[warp_index()] = inclusive;
  }
  const State exclusive = from_earlier_lane(inclusive, 1);
  __syncthreads();
  BlockScanResult<State> result{Op::identity(), Op::identity()};
#pragma unroll
  for (int warp = 0; warp < warps; ++warp) {
    if (warp == warp_index()) {
      result.prefix = result.aggregate;
    }
    result.aggregate = Op::combine(result.aggregate, warp_aggregates[warp]);
  }
  if (gpu::own_lane() > 0) {
    result.prefix = Op::combine(result.prefix, exclusive);
  }
  return result;
}

}  // namespace gpubench::kernels
