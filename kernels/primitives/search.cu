// find and equal: searches for the first item that passes a test. A block that has found one leaves
// its index, plus 1, in Scratch::hit, and the others stop once they are past that.
#include "kernels/common/grid_reduce.hpp"
#include "kernels/primitives/grid_stride.hpp"
#include "kernels/primitives/pack_ops.hpp"
#include "kernels/primitives/primitives.hpp"
#include "kernels/primitives/scratch.hpp"

namespace gpubench::primitives {
namespace {

template <class T>
struct ValueSearch {
  const T* in;
  T value;

  __device__ Pack<T> load(std::int64_t first, int count) const {
    return load_pack(in + first, count);
  }
  __device__ unsigned hits(const Pack<T>& pack) const {
    return where_equal(pack, Pack<T>::filled(value));
  }
  __device__ static std::int64_t result(std::int64_t first_hit, std::int64_t /*n*/) {
    return first_hit;
  }
};

// The loop aligns its packs to `a`. `b` is read item by item unless it is aligned alike.
template <class T, bool AreAlignedAlike>
struct DifferenceSearch {
  const T* a;
  const T* b;

  struct Pair {
    Pack<T> a;
    Pack<T> b;
  };

  __device__ Pair load(std::int64_t first, int count) const {
    return {load_pack(a + first, count),
            AreAlignedAlike ? load_pack(b + first, count) : gather_pack(b + first, count)};
  }
  __device__ static unsigned hits(const Pair& pair) { return where_different(pair.a, pair.b); }
  __device__ static std::int64_t result(std::int64_t first_hit, std::int64_t n) {
    return first_hit == n ? 1 : 0;
  }
};

// Unless told that one full block is enough, the compiler spills registers to fit two.
template <class T, class Search>
__global__ void __launch_bounds__(max_block_threads, 1)
    search_kernel(Search search, PackedRange<T> range, std::int64_t n, std::int64_t* result,
                  Scratch* scratch) {
  const GridReduce<Min<Count>> reduction(&scratch->reduce_counter, scratch->reduce_slots);
  const auto none = static_cast<Count>(n);
  Count thread_hit = none;
  Word known_hit = 0;
  for_each_pack_strided(
      range, [&](std::int64_t first, int count) { return search.load(first, count); },
      [&](std::int64_t first, int count, const auto& loaded) {
        const unsigned hits = search.hits(loaded) & ((1U << count) - 1);
        if (hits != 0 && thread_hit == none) {
          thread_hit = first + first_item(hits);
        }
      },
      [&](std::int64_t next) {
        const bool is_past_hit = known_hit != 0 && known_hit <= static_cast<Word>(next);
        if (__syncthreads_or(thread_hit != none || is_past_hit) != 0) {
          return true;
        }
        // Used after the next chunk, whose loads hide the latency of this one.
        known_hit = thread_index() == 0 && next < n ? gpu::read_relaxed(&scratch->hit) : 0;
        return false;
      });
  reduction.finish(
      thread_hit,
      [&](Count of_block) {
        if (of_block != none) {
          gpu::write_relaxed(&scratch->hit, of_block + 1);
          __threadfence();  // or this could land after the word is cleared
        }
      },
      [&](Count first_hit) {
        *result = Search::result(static_cast<std::int64_t>(first_hit), n);
        if (first_hit != none) {
          __threadfence();
          gpu::write_relaxed(&scratch->hit, 0);
        }
      });
}

template <class T, class Search>
void launch_search(Search search, const T* in, std::int64_t n, std::int64_t* result, void* scratch,
                   Stream stream) {
  const PackedRange<T> range(in, n);
  const GridStridePlan plan = plan_search(range.packs);
  gpu::launch(search_kernel<T, Search>, {plan.blocks, plan.threads, 0, stream}, search, range, n,
              result, static_cast<Scratch*>(scratch));
  gpu::check_launch("launching a search");
}

}  // namespace

template <class T>
void find(const T* in, std::int64_t n, T value, std::int64_t* index, void* scratch, Stream stream) {
  launch_search(ValueSearch<T>{in, value}, in, n, index, scratch, stream);
}

template <class T>
void equal(const T* a, const T* b, std::int64_t n, std::int64_t* are_equal, void* scratch,
           Stream stream) {
  if (items_to_boundary(a, pack_bytes) == items_to_boundary(b, pack_bytes)) {
    launch_search(DifferenceSearch<T, true>{a, b}, a, n, are_equal, scratch, stream);
  } else {
    launch_search(DifferenceSearch<T, false>{a, b}, a, n, are_equal, scratch, stream);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                                         \
  template void find(const T*, std::int64_t, T, std::int64_t*, void*, Stream); \
  template void equal(const T*, const T*, std::int64_t, std::int64_t*, void*, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_PRIMITIVES_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::primitives
