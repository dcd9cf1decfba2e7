// Rows too long for the chip: two reads and a write. A block owns a slice. The first launch posts
// each slice's Partial; in the second, every block merges those of its row and writes its slice.
#include "kernels/softmax/board.hpp"
#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/passes.hpp"
#include "kernels/softmax/paths.hpp"

namespace gpubench::softmax {
namespace {

constexpr int block_threads = 512;

template <class T>
__global__ void __launch_bounds__(block_threads)
    sum_slices(const T* x, Shape shape, int slices, int slice_packs, void* scratch) {
  __shared__ MergeSpace space;
  const unsigned row_index = blockIdx.x / slices;
  const auto slice = static_cast<int>(blockIdx.x % slices);
  const Row<T> row(x, shape, row_index);
  const int edge = Row<T>::edge_of(slice, static_cast<int>(threadIdx.x));
  space.gather(online_pass(row, row.slice(slice, slice_packs), edge));
  if (in_first_warp()) {
    Board(scratch, row_index, slices).post(slice, space.merged());
  }
}

template <class T>
__global__ void __launch_bounds__(block_threads)
    write_slices(const T* x, T* y, Shape shape, int slices, int slice_packs, void* scratch) {
  __shared__ Partial total;
  const unsigned block = gridDim.x - 1 - blockIdx.x;  // what was read last may still be in L2
  const unsigned row_index = block / slices;
  const auto slice = static_cast<int>(block % slices);
  const Row<T> row(x, shape, row_index);
  Board board(scratch, row_index, slices);
  if (in_first_warp()) {
    const Partial merged = board.read_and_leave(1).total;
    if (own_lane() == 0) {
      total = merged;
    }
    board.clear_if_last();
  }
  __syncthreads();
  const int edge = Row<T>::edge_of(slice, static_cast<int>(threadIdx.x));
  write_pass(row, row.slice(slice, slice_packs), edge, total, y);
}

}  // namespace

template <class T>
void in_two_launches(const T* x, T* y, Shape shape, int slices, void* scratch, Stream stream) {
  const int slice_packs = round_up(divide_up(row_extent(x, shape).packs, slices), line_packs);
  for_each_grid(shape, std::int64_t{slices} * block_threads, [&](std::int64_t first, Shape part) {
    const std::int64_t offset = first * shape.length;
    const auto blocks = static_cast<unsigned>(part.rows * slices);
    sum_slices<<<blocks, block_threads, 0, stream>>>(x + offset, part, slices, slice_packs,
                                                     scratch);
    write_slices<<<blocks, block_threads, 0, stream>>>(x + offset, y + offset, part, slices,
                                                       slice_packs, scratch);
  });
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T) template void in_two_launches(const T*, T*, Shape, int, void*, Stream);
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)

}  // namespace gpubench::softmax
