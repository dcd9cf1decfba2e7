// The global memory in which the blocks of a launch publish results for each other, like CUB's
// ScanTileState: a slot for each block, and a counter. It is zeroed once, when it is allocated.
//
// Each block takes a number from the counter, and may wait only for blocks with lower numbers.
// Those are already running, whatever order the GPU starts blocks in.
//
// Both words of a slot carry its status, so no fence is needed. They also carry the parity of the
// launch, so no kernel has to clear the slots: a launch overwrites or zeroes every slot that the
// previous one used, and reads a slot of the other parity as invalid.
#pragma once

#include <cstdint>
#include <type_traits>

#include <gpubench/gpu/relaxed.hpp>
#include <gpubench/gpu/words.hpp>

#include "kernels/common/operators.hpp"
#include "kernels/common/thread.hpp"

namespace gpubench::kernels {

using Word = unsigned long long;  // the 64-bit type of the atomic functions

// Each word is read and written atomically, but not the pair.
struct alignas(2 * sizeof(Word)) WordPair {
  Word low;
  Word high;
};

__device__ inline WordPair read_pair_relaxed(const WordPair* from) {
#if defined(GPUBENCH_HIP)
  return {gpu::read_relaxed(&from->low), gpu::read_relaxed(&from->high)};
#else
  WordPair pair;
  asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];"
               : "=l"(pair.low), "=l"(pair.high)
               : "l"(from)
               : "memory");
  return pair;
#endif
}

__device__ inline void write_pair_relaxed(WordPair* to, WordPair pair) {
#if defined(GPUBENCH_HIP)
  gpu::write_relaxed(&to->low, pair.low);
  gpu::write_relaxed(&to->high, pair.high);
#else
  asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};" ::"l"(to), "l"(pair.low), "l"(pair.high)
               : "memory");
#endif
}

enum class TileStatus : unsigned {
  invalid,    // nothing is published yet
  aggregate,  // the result of this block alone
  inclusive,  // the result of this block and all before it
};

// Spreads a state over a slot's two words, and leaves the top byte of each free for the status.
template <class Value>
struct SlotEncoding {
  using Bits = std::conditional_t<sizeof(Value) == 4, std::uint32_t, Word>;

  __device__ static WordPair encode(Value value) {
    const Word bits = gpu::same_bits<Bits>(value);
    return {bits << 8 >> 8, bits >> 56};
  }
  __device__ static Value decode(WordPair words) {
    return gpu::same_bits<Value>(static_cast<Bits>(words.high << 56 | words.low));
  }
};

template <class Value>
struct SlotEncoding<Counted<Value>> {
  static_assert(8 + count_bits <= 56);

  __device__ static WordPair encode(Counted<Value> state) {
    const WordPair value = SlotEncoding<Value>::encode(state.value);
    return {value.low, state.count << 8 | value.high};
  }
  __device__ static Counted<Value> decode(WordPair words) {
    return {words.high >> 8, SlotEncoding<Value>::decode(words)};
  }
};

// A value of the counter. Its high half describes the launch.
struct TileCounter {
  Word bits;

  // One thread of each block calls this once.
  __device__ static TileCounter fetch_and_increment(Word* counter) {
    return {atomicAdd(counter, Word{1})};
  }

  __device__ unsigned number() const { return static_cast<unsigned>(bits); }
  __device__ unsigned parity() const { return static_cast<unsigned>(bits >> 32) & 1; }
  __device__ unsigned previous_grid_size() const { return static_cast<unsigned>(bits >> 33); }

  __device__ TileCounter start_of_next_launch() const {
    return {Word{gridDim.x} << 33 | Word{parity() ^ 1} << 32};
  }
};

// A block's view of the slots. A Slot is a struct with a WordPair `words`, and any padding. Every
// launch must publish to each of the first gridDim.x.
template <class State, class Slot>
class TileState {
 public:
  struct Entry {
    TileStatus status;
    State state;
  };

  __device__ TileState(Slot* slots, TileCounter counter) : slots_(slots), counter_(counter) {}

  // The block's number in the order in which blocks started.
  __device__ int number() const { return static_cast<int>(counter_.number()); }
  __device__ bool is_last() const { return counter_.number() == gridDim.x - 1; }

  __device__ void publish(int slot, TileStatus status, State state) const {
    const Word tag = Word{counter_.parity() << 2 | static_cast<unsigned>(status)} << tag_shift;
    const WordPair words = SlotEncoding<State>::encode(state);
    write_pair_relaxed(&slots_[slot].words, {tag | words.low, tag | words.high});
  }

  // Does not wait.
  __device__ Entry read(int slot) const {
    constexpr Word untagged = (Word{1} << tag_shift) - 1;
    const WordPair words = read_pair_relaxed(&slots_[slot].words);
    const auto tag = static_cast<unsigned>(words.low >> tag_shift);
    const bool is_valid = tag == words.high >> tag_shift && tag >> 2 == counter_.parity();
    return {is_valid ? static_cast<TileStatus>(tag & 3) : TileStatus::invalid,
            SlotEncoding<State>::decode({words.low & untagged, words.high & untagged})};
  }

  // Resets the counter, and zeroes the slots that only the previous launch used. The first warp of
  // every block calls this once.
  __device__ void prepare_next_launch(Word* counter) const {
    if (is_last() && gpu::own_lane() == 0) {
      gpu::write_relaxed(counter, counter_.start_of_next_launch().bits);
    }
#pragma unroll 1
    for (unsigned slot = gridDim.x + blockIdx.x * gpu::warp_size + gpu::own_lane();
         slot < counter_.previous_grid_size(); slot += gridDim.x * gpu::warp_size) {
      slots_[slot].words = {};
    }
  }

 private:
  static constexpr int tag_shift = 56;

  Slot* slots_;
  TileCounter counter_;
};

}  // namespace gpubench::kernels
