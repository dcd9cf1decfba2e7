// Rows too long for the chip: two reads and a write. A block owns a slice. The first launch
// publishes each slice's Partial; in the second, every block merges those of its row and writes its
// slice.
#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/partial_exchange.hpp"
#include "kernels/softmax/passes.hpp"
#include "kernels/softmax/paths.hpp"

namespace gpubench::softmax {
namespace {

constexpr int slice_threads = 512;

template <class T>
__global__ void __launch_bounds__(slice_threads)
    sum_slices(const T* x, Shape shape, int slices, int slice_packs, void* scratch) {
  __shared__ MergeStorage storage;
  const unsigned row_index = blockIdx.x / slices;
  const auto slice = static_cast<int>(blockIdx.x % slices);
  const Row<T> row(x, shape, row_index);
  const int edge = Row<T>::edge_of(slice, static_cast<int>(threadIdx.x));
  storage.reduce_warps(online_pass(row, row.slice(slice, slice_packs), edge));
  if (kernels::in_first_warp()) {
    PartialExchange(scratch, row_index, slices).publish(slice, storage.result());
  }
}

template <class T>
__global__ void __launch_bounds__(slice_threads)
    write_slices(const T* x, T* y, Shape shape, int slices, int slice_packs, void* scratch) {
  __shared__ Partial total;
  const unsigned block = gridDim.x - 1 - blockIdx.x;  // what was read last may still be in L2
  const unsigned row_index = block / slices;
  const auto slice = static_cast<int>(block % slices);
  const Row<T> row(x, shape, row_index);
  PartialExchange exchange(scratch, row_index, slices);
  if (kernels::in_first_warp()) {
    const Partial merged = exchange.merge_all(1).total;
    if (gpu::own_lane() == 0) {
      total = merged;
    }
    exchange.clear_if_last();
  }
  __syncthreads();
  const int edge = Row<T>::edge_of(slice, static_cast<int>(threadIdx.x));
  write_pass(row, row.slice(slice, slice_packs), edge, total, y);
}

}  // namespace

template <class T>
void in_two_launches(const T* x, T* y, Shape shape, int slices, void* scratch, Stream stream) {
  const int slice_packs = round_up(divide_up(row_extent(x, shape).packs, slices), line_packs);
  for_each_grid(shape, std::int64_t{slices} * slice_threads, [&](std::int64_t first, Shape part) {
    const std::int64_t offset = first * shape.length;
    const auto blocks = static_cast<unsigned>(part.rows * slices);
    gpu::launch(sum_slices<T>, {blocks, slice_threads, 0, stream}, x + offset, part, slices,
                slice_packs, scratch);
    gpu::launch(write_slices<T>, {blocks, slice_threads, 0, stream}, x + offset, y + offset, part,
                slices, slice_packs, scratch);
  });
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T) template void in_two_launches(const T*, T*, Shape, int, void*, Stream);
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::softmax
