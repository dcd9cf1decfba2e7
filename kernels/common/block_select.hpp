// Selection of the k largest of many floats by a one-dimensional block. Of equal values, the one
// with the lower index counts as larger. All threads make every call together, except append().
//
// The values are dealt into 256 classes, and the k-th largest of the classes' maxima is a threshold
// that k values reach, and seldom many more. Those are listed, and can then be ranked by counting.
#pragma once

#include <cmath>
#include <cstdint>

#include <gpubench/detail/integers.hpp>
#include <gpubench/gpu/words.hpp>

#include "kernels/common/operators.hpp"
#include "kernels/common/radix_key.hpp"
#include "kernels/common/thread.hpp"

namespace gpubench::kernels {

// A value and its index in 63 bits, so that the sign of a difference compares two keys.
using SelectKey = unsigned long long;
inline constexpr SelectKey no_key = 0;  // below every key
inline constexpr int select_index_bits = 31;
inline constexpr unsigned max_select_index = (1U << select_index_bits) - 1;

// `value` must not be NaN.
__device__ inline SelectKey select_key(float value, int index) {
  return SelectKey{to_radix_key(value)} << select_index_bits | (max_select_index ^ index);
}

__device__ inline float value_of(SelectKey key) {
  return float_from_radix_key(static_cast<std::uint32_t>(key >> select_index_bits));
}

__device__ inline int index_of(SelectKey key) {
  return static_cast<int>(~key & max_select_index);
}

// Keys in no order. Declare it __shared__.
struct KeyList {
  static constexpr int capacity = 256;

  alignas(16) SelectKey keys[capacity];  // no_key where unused
  int size;                              // above the capacity once a key has not fitted

  // Needs a barrier before and after.
  __device__ void clear() {
#pragma unroll 1
    for (int pair = thread_index(); pair < capacity / 2; pair += block_size()) {
      reinterpret_cast<ulonglong2*>(keys)[pair] = {no_key, no_key};
    }
    if (thread_index() == 0) {
      size = 0;
    }
  }

  // Appends key_at(i) for each bit i of `marked`. Returns whether they fitted.
  template <class KeyAt>
  __device__ bool append(std::uint32_t marked, KeyAt key_at) {
    if (marked == 0) {
      return true;
    }
    const auto count = static_cast<int>(__popc(marked));
    int entry = atomicAdd(&size, count);
    if (entry + count > capacity) {
      return false;
    }
#pragma unroll 1
    do {
      const int i = 31 - static_cast<int>(__clz(static_cast<int>(marked)));
      keys[entry++] = key_at(i);
      marked ^= 1U << i;
    } while (marked != 0);
    return true;
  }

  // Calls visit(rank, key) for each key; the largest has rank 0.
  template <class Visit>
  __device__ void for_each_ranked(Visit visit) const {
    // A key has as many lanes as the block can spare, and each counts a part of the others.
    const int count = size;
    const int lane_bits = int{2 * count <= block_size()} + int{4 * count <= block_size()};
    const int part = thread_index() & ((1 << lane_bits) - 1);
    const int first_of_warp = (thread_index() - gpu::own_lane()) >> lane_bits;
#pragma unroll 1
    for (int base = 0; base + first_of_warp < count; base += block_size() >> lane_bits) {
      const int entry = base + (thread_index() >> lane_bits);
      const SelectKey key = entry < count ? keys[entry] : no_key;
      unsigned rank = 0;
#pragma unroll 1
      for (int first = 8 * part; first < count; first += 8 << lane_bits) {
#pragma unroll
        for (int pair = 0; pair < 4; ++pair) {
          const ulonglong2 others = reinterpret_cast<const ulonglong2*>(keys + first)[pair];
          rank += static_cast<unsigned>((key - others.x) >> 63);
          rank += static_cast<unsigned>((key - others.y) >> 63);
        }
      }
      rank += lane_bits > 0 ? gpu::shuffle_xor(rank, 1) : 0;
      rank += lane_bits > 1 ? gpu::shuffle_xor(rank, 2) : 0;
      if (entry < count && part == 0) {
        visit(static_cast<int>(rank), key);
      }
    }
  }
};

namespace detail {

template <class Key, int N>
__device__ int count_at_least(const Key (&keys)[N], Key bound) {
  unsigned count = 0;
#pragma unroll
  for (const Key key : keys) {
    count += key >= bound ? 1 : 0;
  }
  return static_cast<int>(gpu::warp_sum(count));
}

template <class Key>
__device__ Key largest_in_warp(Key key) {
  if constexpr (sizeof(Key) == 4) {
    return gpu::warp_max(key);
  } else {
    return ~Min<Key>::warp_reduce(~key);
  }
}

template <class Key, int N>
__device__ Key largest_up_to(const Key (&keys)[N], Key bound) {
  Key largest = 0;
#pragma unroll
  for (const Key key : keys) {
    largest = max(largest, key <= bound ? key : 0);
  }
  return largest_in_warp(largest);
}

// By one warp, which holds at least k keys; 0 stands for none. Bisects for a bound that k of them
// reach and few more, unless those are equal. Different keys are at least `spacing` apart, and
// those of different values `value_spacing`.
template <class Key, int N>
__device__ Key bound_of_kth(const Key (&keys)[N], int k, Key spacing, Key value_spacing) {
  Key negated_low = 0;
#pragma unroll
  for (const Key key : keys) {
    negated_low = max(negated_low, 0 - key);
  }
  Key high = largest_up_to(keys, ~Key{0});
  Key low = 0 - largest_in_warp(negated_low);
  // The first step is just above the lowest value, which most keys have in masked data.
  Key middle = (low | (value_spacing - 1)) + 1;
  int count = N * gpu::warp_size;
#pragma unroll 1
  do {
    const int reaching = count_at_least(keys, middle);
    if (reaching >= k) {
      low = middle;
      count = reaching;
    } else {
      // Between the keys of two values lie many steps that would rule out nothing.
      high = sizeof(Key) == 8 ? largest_up_to(keys, middle - 1) : middle - 1;
    }
    middle = high - (high - low) / 2;
  } while (count > k + 2 + k / 16 && high - low >= spacing);
  return low;
}

}  // namespace detail

// For a k of up to about 64, in a block of whole warps. Declare it __shared__.
class BlockSelect {
 public:
  // Fills a cleared list with the keys of the k largest of `count` >= k values in shared memory,
  // and of some more. The values hold no NaN, but are padded with it to a multiple of four. The
  // last `unused_bits` of each are zero. Returns a value that k of them reach.
  __device__ float list_largest(const float* values, int count, int k, int unused_bits,
                                KeyList& list) {
    // Blocks take different warps, which spreads the work over a multiprocessor's schedulers.
    const unsigned warps = blockDim.x / gpu::warp_size;
    if (threadIdx.x / gpu::warp_size == __umulhi(blockIdx.x * 0x9e3779b9U, warps)) {
      const float found = bound_by_value(values, count, k, unused_bits);
      if (gpu::own_lane() == 0) {
        value_bound_ = found;
      }
    }
    __syncthreads();
    const float bound = value_bound_;
    const int stride = 4 * block_size();
#pragma unroll 1
    for (int first = 4 * thread_index(); first < count; first += 8 * stride) {
      std::uint32_t marked = 0;
#pragma unroll 2
      for (int i = first, bit = 0; i < min(count, first + 8 * stride); i += stride, bit += 4) {
        const float4 four = *reinterpret_cast<const float4*>(values + i);
        marked |= ((four.x >= bound ? 1U : 0) | (four.y >= bound ? 2U : 0) |
                   (four.z >= bound ? 4U : 0) | (four.w >= bound ? 8U : 0))
                  << bit;
      }
      list.append(marked, [&](unsigned bit) {
        const int i = first + static_cast<int>(bit / 4) * stride + static_cast<int>(bit % 4);
        return select_key(values[i], i);
      });
    }
    refill_if_full(list, count, k, [&](int i) { return select_key(values[i], i); });
    return bound;
  }

  // Call this after the appends to a list; it has a barrier. If they did not fit, as when many
  // values are equal, it fills the list anew with the k largest of key_at(0 to count), and some
  // more. key_at() may return no_key.
  template <class KeyAt>
  __device__ void refill_if_full(KeyList& list, int count, int k, KeyAt key_at) {
    __syncthreads();
    if (list.size <= KeyList::capacity) {
      return;
    }
    // The first bound comes from the maxima of as many classes as the list has entries.
    __syncthreads();
    list.clear();
    __syncthreads();
    const int slots = divide_up(block_size(), KeyList::capacity) * KeyList::capacity;
#pragma unroll 1
    for (int slot = thread_index(); slot < slots; slot += block_size()) {
      SelectKey best = no_key;
#pragma unroll 4
      for (int i = slot; i < count; i += slots) {
        best = max(best, key_at(i));
      }
      atomicMax(&list.keys[slot % KeyList::capacity], best);
    }
    __syncthreads();
    // A list that is still too long rules out about half of its keys or more, so the rounds are
    // few.
#pragma unroll 1
    do {
      const SelectKey bound = bound_by_key(list, k);
      list.clear();
      __syncthreads();
#pragma unroll 4
      for (int i = thread_index(); i < count; i += block_size()) {
        const SelectKey key = key_at(i);
        list.append(key != no_key && key >= bound ? 1 : 0, [&](int) { return key; });
      }
      __syncthreads();
    } while (list.size > KeyList::capacity);
  }

 private:
  // Neighbours fall into different classes, so that sorted values let only k pass.
  __device__ static float bound_by_value(const float* values, int count, int k, int unused_bits) {
    constexpr int classes = 256;
    constexpr int per_lane = classes / gpu::warp_size;
    float maxima[per_lane];
#pragma unroll
    for (float& maximum : maxima) {
      maximum = NAN;  // which fmaxf ignores
    }
#pragma unroll 2
    for (int first = 4 * gpu::own_lane(); first < count; first += classes) {
#pragma unroll
      for (int i = 0; i < per_lane; i += 4) {
        const int own = first + i * gpu::warp_size;
        const float4 four = own < count ? *reinterpret_cast<const float4*>(values + own)
                                        : make_float4(NAN, NAN, NAN, NAN);
        maxima[i] = fmaxf(maxima[i], four.x);
        maxima[i + 1] = fmaxf(maxima[i + 1], four.y);
        maxima[i + 2] = fmaxf(maxima[i + 2], four.z);
        maxima[i + 3] = fmaxf(maxima[i + 3], four.w);
      }
    }
    unsigned keys[per_lane];
#pragma unroll
    for (int i = 0; i < per_lane; ++i) {
      keys[i] = isnan(maxima[i]) ? 0 : to_radix_key(maxima[i]);
    }
    const unsigned spacing = 1U << unused_bits;
    return float_from_radix_key(detail::bound_of_kth(keys, k, spacing, spacing));
  }

  // Has a barrier at its end.
  __device__ SelectKey bound_by_key(const KeyList& list, int k) {
    if (in_first_warp()) {
      constexpr int classes = KeyList::capacity / 2;
      constexpr int per_lane = classes / gpu::warp_size;
      SelectKey maxima[per_lane];
#pragma unroll
      for (int i = 0; i < per_lane; ++i) {
        const int entry = i * gpu::warp_size + gpu::own_lane();
        maxima[i] = max(list.keys[entry], list.keys[entry + classes]);
      }
      constexpr SelectKey one = 1;
      const SelectKey found = detail::count_at_least(maxima, one) < k
                                  ? no_key
                                  : detail::bound_of_kth(maxima, k, one, one << select_index_bits);
      if (thread_index() == 0) {
        key_bound_ = found;
      }
    }
    __syncthreads();
    return key_bound_;
  }

  SelectKey key_bound_;
  float value_bound_;
};

}  // namespace gpubench::kernels
