// The first two launches of a radix sort. One chooses its method from a sample of the keys, and one
// counts the digits that the method needs. A wrong choice costs time, but never the right result.
#pragma once

#include <gpubench/generators.hpp>

#include "kernels/common/block_reduce.hpp"
#include "kernels/primitives/grid_stride.hpp"
#include "kernels/primitives/sample_tests.hpp"

namespace gpubench::primitives {

inline constexpr int digit_count_threads = 512;

template <class Bits>
struct OrdinalRange {
  Bits low = ~Bits{0};
  Bits high = 0;

  __device__ void include(Bits ordinal) {
    low = std::min(low, ordinal);
    high = std::max(high, ordinal);
  }

  // Of the whole block, which calls it. A second call needs a barrier first.
  __device__ OrdinalRange of_block() const {
    __shared__ BlockReduce<Min<Word>> lowest;
    __shared__ BlockReduce<Min<Word>> highest;
    lowest.reduce_warps(low);
    highest.reduce_warps(~Word{high});
    return {static_cast<Bits>(lowest.result()), static_cast<Bits>(~highest.result())};
  }

  __device__ int digits() const { return divide_up(bits_needed(high - low), digit_bits); }
};

// A random position in one of `sample_size` equal parts of the input, since inputs may be periodic.
// A division would keep a thread's loads from overlapping.
__device__ inline std::int64_t sampled_position(int part, std::int64_t n) {
  constexpr std::int64_t steps = 1 << 16;  // within a part
  const std::uint64_t step = part * steps + RandomBits{}(part) % steps;
  return static_cast<std::int64_t>(step * n / (sample_size * steps));
}

// One block. It also clears the plan's counts.
template <class Bits>
__global__ void __launch_bounds__(sample_threads) choose_method_kernel(SortJob<Bits> job) {
  gpu::let_next_kernel_begin();
  Bits sample[sample_size / sample_threads];
  OrdinalRange<Bits> range;
#pragma unroll
  for (int i = 0; i < sample_size / sample_threads; ++i) {
    sample[i] = job.type.sorted_by(
        job.in.keys[sampled_position(i * sample_threads + thread_index(), job.n)]);
    range.include(sample[i]);
  }
  auto& tests = *gpu::dynamic_shared_memory<SampleTests>();
  tests.clear();
  range = range.of_block();

  // Keys beyond the sample's range would overfill the first and the last bucket.
  const Bits margin = (range.high - range.low) / (sample_size / 8);
  range = {range.low - std::min(margin, range.low),
           range.high + std::min<Bits>(margin, ~range.high)};
  const bool suits_buckets = tests.suits_buckets(sample, range.low, range.high, job);

  if (thread_index() < radix) {
    for (DigitCounts& digit : job.plan->digits) {
      digit.counts[thread_index()] = 0;
    }
  }
  if (thread_index() == 0) {
    // Sorting the buckets costs a little more than a pass.
    const bool saves_passes = range.digits() > job.bucket_digits + 1;
    // In a narrower range each key has so many copies that ranking them is slow.
    const bool has_room = range.high - range.low >= static_cast<std::uint64_t>(job.n / 4);
    job.plan->uses_buckets = job.buckets == 1 || (saves_passes && has_room && suits_buckets);
    job.plan->map = {range.low, range.high, job.buckets};
    job.plan->varying_digits = 0;
    job.plan->deferred_count = 0;
    for (DigitCounts& digit : job.plan->digits) {
      digit.tiles_claimed = 0;
    }
  }
}

// Calls visit(ordinal) for this thread's part of the input.
template <class Bits, class Visit>
__device__ void for_each_ordinal(const SortJob<Bits>& job, const PackedRange<Bits>& range,
                                 Visit visit) {
  for_each_pack_strided(
      range, [&](std::int64_t first, int count) { return load_pack(job.in.keys + first, count); },
      [&](std::int64_t, int count, const Pack<Bits>& keys) {
#pragma unroll
        for (int i = 0; i < Pack<Bits>::size; ++i) {
          if (i < count) {
            visit(job.type.sorted_by(keys[i]));
          }
        }
      });
}

// Reads the keys once. It also clears the slots of the look-back.
template <class Bits>
__global__ void __launch_bounds__(digit_count_threads)
    count_digits_kernel(SortJob<Bits> job, PackedRange<Bits> range) {
  constexpr int digits = SortJob<Bits>::key_digits;
  auto* const counters = gpu::dynamic_shared_memory<unsigned[radix]>();
  for (int i = thread_index(); i < digits * radix; i += digit_count_threads) {
    counters[i / radix][i % radix] = 0;
  }
  __syncthreads();
  job.slots.clear();
  gpu::wait_for_previous_kernel();
  gpu::let_next_kernel_begin();

  if (job.plan->uses_buckets) {
    for_each_ordinal(job, range, [&, map = job.plan->map](Bits ordinal) {
#pragma unroll
      for (int digit = 0; digit < SortJob<Bits>::max_bucket_digits; ++digit) {
        if (digit < job.bucket_digits) {
          atomicAdd(&counters[digit][job.bucket_digit(digit).digit_of(map.bucket(ordinal))], 1U);
        }
      }
    });
  } else {
    for_each_ordinal(job, range, [&](Bits ordinal) {
#pragma unroll
      for (int digit = 0; digit < digits; ++digit) {
        atomicAdd(&counters[digit][DigitPlace{digit * digit_bits}.digit_of(ordinal)], 1U);
      }
    });
  }
  __syncthreads();

  const Bits first = job.type.sorted_by(job.in.keys[0]);
  unsigned varying = 0;
  for (int i = thread_index(); i < digits * radix; i += digit_count_threads) {
    const int digit = i / radix;
    const unsigned value = i % radix;
    if (const unsigned count = counters[digit][value]; count > 0) {
      atomicAdd(&job.plan->digits[digit].counts[value], Word{count});
      varying |= value != DigitPlace{digit * digit_bits}.digit_of(first) ? 1U << digit : 0;
    }
  }
  varying = gpu::warp_reduce(varying, [](unsigned a, unsigned b) { return a | b; });
  if (gpu::own_lane() == 0 && varying != 0) {
    atomicOr(&job.plan->varying_digits, varying);
  }
}

}  // namespace gpubench::primitives
