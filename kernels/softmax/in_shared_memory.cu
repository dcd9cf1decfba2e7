// Short rows, which packs would cover badly: one read and one write. A block moves several
// consecutive rows between global and shared memory as one run of aligned packs. In between, some
// lanes of a warp own a row, and each takes Items consecutive elements of it into registers.
#include <algorithm>
#include <array>

#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/paths.hpp"

namespace gpubench::softmax {
namespace {

constexpr int staging_threads = 128;

// In place, by the calling thread's group.
template <int Items, class T>
__device__ void softmax_of_row(T* row, int length) {
  const int first = kernels::rank_in_group() * Items;
  T* const own = row + first;
  const int count = length - first;
  float values[Items];
  float max = minus_infinity;
#pragma unroll
  for (int i = 0; i < Items; ++i) {
    values[i] = i < count ? static_cast<float>(own[i]) : minus_infinity;
    max = fmaxf(max, values[i]);
  }
  const int lanes = kernels::group_size();
  const ShiftedExp exp(gpu::warp_reduce(max, [](float a, float b) { return fmaxf(a, b); }, lanes));
  float sum = 0;
#pragma unroll
  for (float& value : values) {
    value = exp(value);
    sum += value;
  }
  const float scale =
      fast_reciprocal(gpu::warp_reduce(sum, [](float a, float b) { return a + b; }, lanes));
#pragma unroll
  for (int i = 0; i < Items; ++i) {
    if (i < count) {
      own[i] = static_cast<T>(values[i] * scale);
    }
  }
}

template <class T, int Items>
__global__ void __launch_bounds__(staging_threads) rows_per_block(const T* x, T* y, Shape shape) {
  constexpr int pack_size = Pack<T>::size;
  constexpr int thread_packs = divide_up(Items, pack_size);
  const int thread = kernels::flat_thread_index();
  const auto threads = static_cast<int>(blockDim.x * blockDim.y);
  const auto length = static_cast<int>(shape.length);
  const std::int64_t first_row = std::int64_t{blockIdx.x} * blockDim.y;
  const auto rows = static_cast<int>(min(std::int64_t{blockDim.y}, shape.rows - first_row));
  const Row<T> run(x + first_row * length, {1, rows * length}, 0);
  const Span span = run.packs();

  // The first pack is for the elements before the run's first boundary.
  Pack<T>* const packs = gpu::dynamic_shared_memory<Pack<T>>() + 1;
  T* const elements = reinterpret_cast<T*>(packs) - run.position(0);
  const auto tile = run.template load<thread_packs>(span, thread, threads);
  if (run.has_edge(thread)) {
    elements[run.edge_position(thread)] = static_cast<T>(run.load_edge(thread));
  }
#pragma unroll
  for (int p = 0; p < thread_packs; ++p) {
    if (span.holds(thread + p * threads)) {
      tile.packs[p].store(reinterpret_cast<T*>(packs + thread + p * threads));
    }
  }
  __syncthreads();

  const auto own_row = static_cast<int>(threadIdx.y);
  softmax_of_row<Items>(elements + own_row * length, own_row < rows ? length : 0);
  __syncthreads();

  T* const out = y + first_row * length;
#pragma unroll
  for (int p = 0; p < thread_packs; ++p) {
    if (const int pack = thread + p * threads; span.holds(pack)) {
      run.store_pack(out, pack, Pack<T>::load(reinterpret_cast<const T*>(packs + pack)));
    }
  }
  if (run.has_edge(thread)) {
    out[run.edge_position(thread)] = elements[run.edge_position(thread)];
  }
}

template <class T>
struct StagingKernel {
  int items;
  void (*function)(const T*, T*, Shape);

  int lanes(int length) const { return kernels::group_size_for(divide_up(length, items)); }
};

// A lane takes an odd number of 32-bit words, so that the lanes of a row use different banks.
template <class T, int OddItems>
StagingKernel<T> staging_kernel() {
  constexpr int items = sizeof(T) == 4 ? OddItems : OddItems + 1;
  return {items, rows_per_block<T, items>};
}

}  // namespace

template <class T>
void in_shared_memory(const T* x, T* y, Shape shape, Stream stream) {
  const auto length = static_cast<int>(shape.length);
  const std::array choices{staging_kernel<T, 9>(), staging_kernel<T, 13>(),
                           staging_kernel<T, 17>()};
  const StagingKernel<T> kernel = *std::ranges::min_element(
      choices, {},
      [&](const StagingKernel<T>& choice) { return choice.items * choice.lanes(length); });
  const int lanes = kernel.lanes(length);
  const dim3 block = kernels::block_of_groups(lanes, staging_threads);
  const std::size_t shared_bytes = pack_bytes + sizeof(T) * length * block.y;
  for_each_grid(shape, lanes, [&](std::int64_t first, Shape part) {
    const std::int64_t offset = first * shape.length;
    gpu::launch(kernel.function,
                {kernels::blocks_for_groups(part.rows, block), block, shared_bytes, stream},
                x + offset, y + offset, part);
  });
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T) template void in_shared_memory(const T*, T*, Shape, Stream);
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::softmax
