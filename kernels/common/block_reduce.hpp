// Reductions over a block of whole warps, by the operators of operators.hpp: each warp reduces its
// lanes, and one result per warp goes through shared memory.
#pragma once

#include "kernels/common/operators.hpp"
#include "kernels/common/thread.hpp"

namespace gpubench::kernels {

// The two steps apart, for a kernel that needs the result in several warps or has work to do in
// between. Declare it __shared__. A second reduction needs another one, or a barrier first.
template <class Op, int MaxThreads = max_block_threads>
class BlockReduce {
 public:
  using State = typename Op::State;

  // Every thread of the block calls one of these two. Both end in a barrier. `thread` is the
  // thread's index in the block.
  __device__ void reduce_warps(State of_thread, unsigned thread = threadIdx.x) {
    store_warp_result(Op::warp_reduce(of_thread), thread);
  }
  __device__ void store_warp_result(State of_warp, unsigned thread = threadIdx.x) {
    if (thread % gpu::warp_size == 0) {
      warp_results_[thread / gpu::warp_size] = of_warp;
    }
    __syncthreads();
  }

  // After that, any whole warp of a one-dimensional block may call this, and all its lanes get the
  // block's result.
  __device__ State result() const {
    const auto warps = static_cast<int>(blockDim.x / gpu::warp_size);
    const int lane = gpu::own_lane();
    return Op::warp_reduce(lane < warps ? warp_results_[lane] : Op::identity());
  }

  __device__ State warp_result(unsigned warp) const { return warp_results_[warp]; }

 private:
  State warp_results_[MaxThreads / gpu::warp_size];
};

// Every thread of a one-dimensional block calls this, and only the first warp gets the result. It
// has one barrier, and needs another before a second call.
//
//   const unsigned total = block_reduce<Sum<unsigned>>(count);
template <class Op>
__device__ typename Op::State block_reduce(typename Op::State of_thread) {
  __shared__ BlockReduce<Op> reduce;
  reduce.reduce_warps(of_thread);
  if (warp_index() > 0) {
    return Op::identity();
  }
  const bool has_warp = gpu::own_lane() * gpu::warp_size < block_size();
  return Op::warp_reduce(has_warp ? reduce.warp_result(gpu::own_lane()) : Op::identity());
}

}  // namespace gpubench::kernels
