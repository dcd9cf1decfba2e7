// reduce and min_element. Each reads its input once, in one launch.
#include "kernels/common/grid_reduce.hpp"
#include "kernels/common/radix_key.hpp"
#include "kernels/primitives/grid_stride.hpp"
#include "kernels/primitives/pack_ops.hpp"
#include "kernels/primitives/primitives.hpp"
#include "kernels/primitives/scratch.hpp"

namespace gpubench::primitives {
namespace {

template <class T>
__global__ void __launch_bounds__(max_block_threads)
    sum_kernel(const T* in, PackedRange<T> range, T* sum, Scratch* scratch) {
  using Op = Sum<Widened<T>>;
  const GridReduce<Op> reduction(&scratch->reduce_counter, scratch->reduce_slots);
  Widened<T> of_thread = 0;
  for_each_pack_strided(
      range, [&](std::int64_t first, int count) { return load_pack(in + first, count); },
      [&](std::int64_t, int, const Pack<T>& pack) {
        of_thread = Op::combine(of_thread, reduce_pack<Sum>(pack));
      });
  reduction.finish(of_thread, [&](Widened<T> total) { *sum = static_cast<T>(total); });
}

template <class Value>
__device__ Word sort_key(Value value) {
  if constexpr (std::is_integral_v<Value>) {
    return to_radix_key(std::int64_t{value});
  } else {
    return to_radix_key(value);
  }
}

// The count is an index, and the value is that item's sort_key(). Ties go to the lower index.
struct ArgMin {
  using State = Counted<Word>;

  static constexpr Count no_index = (Count{1} << count_bits) - 1;

  __device__ static State identity() { return {no_index, ~Word{0}}; }
  __device__ static State combine(State a, State b) {
    return b.value < a.value || (b.value == a.value && b.count < a.count) ? b : a;
  }
  __device__ static State warp_reduce(State state) {
    const Word smallest = Min<Word>::warp_reduce(state.value);
    return {Min<Count>::warp_reduce(state.value == smallest ? state.count : no_index), smallest};
  }
};

// A thread starts with the highest value at index 0, which is the answer if no item is lower.
template <class T>
__global__ void __launch_bounds__(max_block_threads)
    min_kernel(const T* in, PackedRange<T> range, std::int64_t* index, Scratch* scratch) {
  const GridReduce<ArgMin> reduction(&scratch->reduce_counter, scratch->reduce_slots);
  Widened<T> smallest = Min<Widened<T>>::identity();
  Count smallest_index = 0;
  for_each_pack_strided(
      range,
      [&](std::int64_t first, int count) {
        return load_pack(in + first, count, Min<T>::identity());
      },
      [&](std::int64_t first, int, const Pack<T>& pack) {
        if (const Widened<T> of_pack = reduce_pack<Min>(pack); of_pack < smallest) {
          smallest = of_pack;
          smallest_index = first + first_item(where_equal(pack, Pack<T>::filled(smallest)));
        }
      });
  reduction.finish({smallest_index, sort_key(smallest)},
                   [&](ArgMin::State best) { *index = static_cast<std::int64_t>(best.count); });
}

}  // namespace

template <class T>
void reduce(const T* in, std::int64_t n, T* sum, void* scratch, Stream stream) {
  const PackedRange<T> range(in, n);
  const GridStridePlan plan = plan_reduction(range.packs);
  gpu::launch(sum_kernel<T>, {plan.blocks, plan.threads, 0, stream}, in, range, sum,
              static_cast<Scratch*>(scratch));
  gpu::check_launch("launching a sum");
}

template <class T>
void min_element(const T* in, std::int64_t n, std::int64_t* index, void* scratch, Stream stream) {
  const PackedRange<T> range(in, n);
  const GridStridePlan plan = plan_reduction(range.packs);
  gpu::launch(min_kernel<T>, {plan.blocks, plan.threads, 0, stream}, in, range, index,
              static_cast<Scratch*>(scratch));
  gpu::check_launch("launching a search for the minimum");
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                             \
  template void reduce(const T*, std::int64_t, T*, void*, Stream); \
  template void min_element(const T*, std::int64_t, std::int64_t*, void*, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_PRIMITIVES_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::primitives
