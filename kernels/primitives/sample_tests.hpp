// Judges from a sample whether keys suit a sort by buckets. They must be evenly spread, or buckets
// overflow, and have few copies each, or the bins within a bucket do.
#pragma once

#include <gpubench/generators.hpp>

#include "kernels/primitives/sort_job.hpp"

namespace gpubench::primitives {

inline constexpr int sample_threads = 1024;
inline constexpr int sample_size = 4 * sample_threads;

// It is the block's dynamic shared memory. Uniform random keys fail in under 1 input of 1000.
class SampleTests {
 public:
  // By the whole block. A barrier must follow.
  __device__ void clear() {
    for (int slot = thread_index(); slot < sample_size; slot += sample_threads) {
      buckets_[slot] = hashes_[slot] = 0;
    }
    if (thread_index() < part_count) {
      parts_[thread_index()] = 0;
    }
    if (thread_index() == 0) {
      repeats_ = found_ = 0;
    }
  }

  // By the whole block, with ordinals from `low` to `high`. Only its first thread gets the answer.
  template <class Bits>
  __device__ bool suits_buckets(const Bits (&sample)[sample_size / sample_threads], Bits low,
                                Bits high, const SortJob<Bits>& job) {
    const BucketMap<Bits> parts(low, high, part_count);
    const BucketMap<Bits> buckets(low, high, job.buckets);
    bool is_crowded = false;
#pragma unroll
    for (const Bits ordinal : sample) {
      is_crowded |= overfills_part(parts.bucket(ordinal));
      is_crowded |= overfills_bucket(buckets.bucket(ordinal), job.buckets);
      is_crowded |= repeats_too_often(ordinal, job.n);
    }
    if (__syncthreads_or(is_crowded) != 0) {
      return false;
    }
    look_up_more_keys(job);
    const bool fullest_part_fits =
        job.n * max_in_part <= std::int64_t{bucket_capacity} * job.buckets * part_share;
    return thread_index() == 0 && found_ <= max_found && (fullest_part_fits || is_even());
  }

 private:
  static constexpr int part_count = 64;  // equal parts of the range
  static constexpr int part_share = sample_size / part_count;
  static constexpr int max_in_part = part_share * 13 / 8;
  static constexpr unsigned max_found = 6;  // about what 10 copies of each key give

  // Where a key goes in `hashes_`, and what stands for it there, which is never 0.
  struct Hash {
    unsigned slot;
    unsigned value;
  };

  __device__ static Hash hash_of(std::uint64_t ordinal) {
    const std::uint64_t bits = RandomBits{ordinal}(0);
    return {static_cast<unsigned>(bits % sample_size), static_cast<unsigned>(bits >> 32) | 1};
  }

  // Each of these three counts one key of the sample.
  __device__ bool overfills_part(unsigned part) {
    return atomicAdd(&parts_[part], 1U) >= max_in_part;
  }

  __device__ bool overfills_bucket(unsigned bucket, unsigned bucket_count) {
    return atomicAdd(&buckets_[bucket % sample_size], 1U) > 12 + 3 * sample_size / bucket_count;
  }

  // The limit is about what 8 copies of each key give.
  __device__ bool repeats_too_often(std::uint64_t ordinal, std::int64_t n) {
    const Hash hash = hash_of(ordinal);
    return atomicExch(&hashes_[hash.slot], hash.value) == hash.value &&
           atomicAdd(&repeats_, 1U) >= 2 + std::int64_t{4} * sample_size * sample_size / n;
  }

  // A sample of a long input seldom repeats a key that has only dozens of copies. So this looks for
  // the sample among one in every `sample_size` keys. It ends in a barrier.
  template <class Bits>
  __device__ void look_up_more_keys(const SortJob<Bits>& job) {
    constexpr int batch = 8;  // loads in flight
    constexpr std::int64_t spacing = std::int64_t{sample_size} * sample_threads;
    for (std::int64_t first = spacing + thread_index(); first < job.n; first += batch * spacing) {
      Bits keys[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        keys[i] = job.in.keys[first + i * spacing < job.n ? first + i * spacing : first];
      }
#pragma unroll
      for (const Bits key : keys) {
        // A key that is found is removed, so that it counts once.
        const Hash hash = hash_of(job.type.sorted_by(key));
        if (atomicCAS(&hashes_[hash.slot], hash.value, 0U) == hash.value) {
          atomicAdd(&found_, 1U);
        }
      }
    }
    __syncthreads();
  }

  // Pearson's chi-squared test, which notices many parts that are each a little too full. Random
  // keys give 63, give or take 11.
  __device__ bool is_even() const {
    int squares = 0;
#pragma unroll 16
    for (const unsigned count : parts_) {
      const int excess = static_cast<int>(count) - part_share;
      squares += excess * excess;
    }
    return squares / part_share <= 118;
  }

  unsigned parts_[part_count];
  unsigned buckets_[sample_size];
  unsigned hashes_[sample_size];
  unsigned repeats_;
  unsigned found_;
};

}  // namespace gpubench::primitives
