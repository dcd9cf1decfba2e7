// Operators for reductions and scans. An operator is a struct with
//   State                     the type that it combines
//   identity()
//   combine(earlier, later)   associative
//   warp_reduce(state)        for reductions only: gives every lane the result of the whole warp
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <gpubench/gpu/warp.hpp>

namespace gpubench::kernels {

// A number of items, or an index. Always below 2^count_bits.
using Count = std::uint64_t;
inline constexpr int count_bits = 48;

// The State of an operator that tracks a count or an index beside its value.
template <class Value, class Number = Count>
struct Counted {
  Number count;
  Value value;

  template <class Wider>
  __device__ operator Counted<Value, Wider>() const {
    return {static_cast<Wider>(count), value};
  }
};

// Integers wrap.
template <class Value>
struct Sum {
  using State = Value;

  // For floats this is -0, since adding +0 would turn a -0 into +0.
  __device__ static State identity() { return -Value{}; }

  __device__ static State combine(State a, State b) {
    if constexpr (std::is_integral_v<Value>) {
      using Bits = std::make_unsigned_t<Value>;
      return static_cast<Value>(static_cast<Bits>(a) + static_cast<Bits>(b));
    } else {
      return a + b;
    }
  }

  __device__ static State warp_reduce(State state) {
    if constexpr (std::is_integral_v<Value> && sizeof(Value) == 4) {
      return static_cast<Value>(gpu::warp_sum(state));
    } else {
      return gpu::warp_reduce(state, [](State a, State b) { return combine(a, b); });
    }
  }
};

// How many runs begin, and the sum of the last one so far.
template <class Value, class Number = Count>
struct SegmentedSum {
  using State = Counted<Value, Number>;

  __device__ static State identity() { return {0, Sum<Value>::identity()}; }
  __device__ static State combine(State a, State b) {
    return {a.count + b.count, b.count > 0 ? b.value : Sum<Value>::combine(a.value, b.value)};
  }
};

template <class Value>
struct Max {
  using State = Value;
  using Limits = std::numeric_limits<Value>;

  __device__ static State identity() {
    return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  }
  __device__ static State combine(State a, State b) { return a < b ? b : a; }
};

template <class Value>
struct Min {
  using State = Value;
  using Limits = std::numeric_limits<Value>;

  __device__ static State identity() {
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  }
  __device__ static State combine(State a, State b) { return b < a ? b : a; }

  // Two 32-bit reductions, each of which is one instruction from compute capability 8.0 on.
  __device__ static State warp_reduce(State state) {
    static_assert(std::is_unsigned_v<Value> && sizeof(Value) == 8);
    const auto high = static_cast<unsigned>(state >> 32);
    const unsigned min_high = ~gpu::warp_max(~high);
    const unsigned low = high == min_high ? static_cast<unsigned>(state) : ~0U;
    return State{min_high} << 32 | ~gpu::warp_max(~low);
  }
};

}  // namespace gpubench::kernels
