// The state of an online softmax, the (maximum, sum) of part of a row, and how parts are merged.
#pragma once

#include <cstdint>

#include "kernels/common/radix_key.hpp"
#include "kernels/common/thread_group.hpp"
#include "kernels/softmax/row.hpp"

namespace gpubench::softmax {

using kernels::max_block_threads;

// An integer above 0 that sorts as the value does. NaN ranks as -inf.
__device__ inline std::uint32_t sort_key(float value) {
  return kernels::to_radix_key(fmaxf(value, minus_infinity));
}

// exp(x) by the hardware's base-2 approximation. Results below 2^-126 become 0.
__device__ inline float fast_exp(float x) {
  const float exponent = x * 1.4426950408889634F;
#if defined(GPUBENCH_HIP)
  return __builtin_amdgcn_exp2f(exponent);
#else
  float result;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(exponent));
  return result;
#endif
}

__device__ inline float fast_reciprocal(float x) {
  return __fdividef(1.0F, x);
}

// x -> exp(x - max). Subtracting before scaling keeps huge inputs exact at x = max. A maximum of
// -inf counts as 0, so that a part holding only -inf sums to 0 and not to NaN.
class ShiftedExp {
 public:
  __device__ explicit ShiftedExp(float max) : shift_(max == minus_infinity ? 0.0F : max) {}
  __device__ float operator()(float x) const { return fast_exp(x - shift_); }

 private:
  float shift_;
};

struct alignas(8) Partial {
  float max;
  float sum;  // of exp(x - max)
};

// x -> softmax(x), given the whole row's Partial.
class Probability {
 public:
  __device__ explicit Probability(Partial row) : exp_(row.max), scale_(fast_reciprocal(row.sum)) {}
  __device__ float operator()(float x) const { return exp_(x) * scale_; }

 private:
  ShiftedExp exp_;
  float scale_;
};

// The operator on Partials, for the reductions of kernels/common.
struct Merge {
  using State = Partial;

  __device__ static Partial identity() { return {minus_infinity, 0.0F}; }

  __device__ static Partial combine(Partial a, Partial b) {
    const float max = fmaxf(a.max, b.max);
    const ShiftedExp exp(max);
    return {max, a.sum * exp(a.max) + b.sum * exp(b.max)};
  }

  // Over aligned groups of `lanes` lanes. Finding the maximum first takes one exponential in all,
  // where combine() would take two at each step.
  __device__ static Partial warp_reduce(Partial partial, int lanes = gpu::warp_size) {
    const float max =
        lanes == gpu::warp_size
            ? kernels::float_from_radix_key(gpu::warp_max(sort_key(partial.max)))
            : gpu::warp_reduce(partial.max, [](float a, float b) { return fmaxf(a, b); }, lanes);
    const float sum = partial.sum * ShiftedExp(max)(partial.max);
    return {max, gpu::warp_reduce(sum, [](float a, float b) { return a + b; }, lanes)};
  }
};

using MergeStorage = kernels::BlockReduce<Merge>;

// One thread's Partial over any number of tiles. Its rounding error does not grow with their
// number.
class RunningPartial {
 public:
  // Starts from one element, which may be -inf.
  __device__ RunningPartial(float max, float element)
      : max_(fmaxf(max, minus_infinity)), sum_(ShiftedExp(max_)(element)) {}

  // The maximum may lag a little. That is harmless, as any nearby shift gives the same softmax,
  // and it keeps a slowly rising row from collecting a rounding error at every tile.
  __device__ void raise_max(float candidate) {
    constexpr float max_lag = 2.0F;
    if (candidate - max_ > max_lag) {
      const float factor = fast_exp(max_ - candidate);
      sum_ *= factor;
      compensation_ *= factor;
      max_ = candidate;
    }
  }

  // Kahan's compensated sum.
  template <class T, int Packs>
  __device__ void add(const Tile<T, Packs>& tile) {
    const float term = tile.sum(ShiftedExp(max_)) - compensation_;
    const float sum = sum_ + term;
    compensation_ = (sum - sum_) - term;
    sum_ = sum;
  }

  __device__ Partial result() const { return {max_, sum_}; }

 private:
  float max_;
  float sum_;
  float compensation_ = 0.0F;
};

}  // namespace gpubench::softmax
