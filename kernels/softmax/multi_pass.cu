// The textbook kernels. A thread group owns a row and reads it once per pass: two reads and a write
// for naive and online, three reads and a write for safe. Caches serve the rereads of short rows.
#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/passes.hpp"
#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax {
namespace {

enum class Algorithm { naive, safe, online };

template <Algorithm Kind, class T>
__global__ void __launch_bounds__(max_block_threads) multi_pass(const T* x, T* y, Shape shape) {
  __shared__ MergeStorage storages[2];
  const Row<T> row(x, shape, std::int64_t{blockIdx.x} * blockDim.y + threadIdx.y);
  const Span span = row.whole();
  const auto edge = static_cast<int>(threadIdx.x);

  Partial of_thread;
  if constexpr (Kind == Algorithm::naive) {
    of_thread = sum_pass(row, span, edge, 0.0F);
  } else if constexpr (Kind == Algorithm::safe) {
    const float max = kernels::group_reduce({max_pass(row, span, edge), 0.0F}, storages[1]).max;
    of_thread = sum_pass(row, span, edge, max);
  } else {
    of_thread = online_pass(row, span, edge);
  }
  write_pass(row, span, edge, kernels::group_reduce(of_thread, storages[0]), y);
}

template <Algorithm Kind, class T>
void launch_multi_pass(const T* x, T* y, Shape shape, Stream stream) {
  if (!has_elements(shape)) {
    return;
  }
  const int group = group_size_for_row(row_extent(x, shape), pass_packs);
  const dim3 block = block_of_groups(group);
  for_each_grid(shape, group, [&](std::int64_t first, Shape part) {
    const std::int64_t offset = first * shape.length;
    gpu::launch(multi_pass<Kind, T>,
                {kernels::blocks_for_groups(part.rows, block), block, 0, stream}, x + offset,
                y + offset, part);
  });
}

}  // namespace

template <class T>
void naive(const T* x, T* y, Shape shape, Stream stream) {
  launch_multi_pass<Algorithm::naive>(x, y, shape, stream);
}

template <class T>
void safe(const T* x, T* y, Shape shape, Stream stream) {
  launch_multi_pass<Algorithm::safe>(x, y, shape, stream);
}

template <class T>
void online(const T* x, T* y, Shape shape, Stream stream) {
  launch_multi_pass<Algorithm::online>(x, y, shape, stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                              \
  template void naive(const T*, T*, Shape, Stream); \
  template void safe(const T*, T*, Shape, Stream);  \
  template void online(const T*, T*, Shape, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::softmax
