// The textbook kernels. A team owns a row and reads it once per pass: two reads and a write for
// naive and online, three reads and a write for safe. Caches serve the rereads of short rows.
#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/passes.hpp"
#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax {
namespace {

enum class Algorithm { naive, safe, online };

template <Algorithm Kind, class T>
__global__ void __launch_bounds__(max_block_threads) multi_pass(const T* x, T* y, Shape shape) {
  __shared__ MergeSpace spaces[2];
  const Row<T> row(x, shape, std::int64_t{blockIdx.x} * blockDim.y + threadIdx.y);
  const Span span = row.whole();
  const auto edge = static_cast<int>(threadIdx.x);

  Partial mine;
  if constexpr (Kind == Algorithm::naive) {
    mine = sum_pass(row, span, edge, 0.0F);
  } else if constexpr (Kind == Algorithm::safe) {
    const float max = team_merge({max_pass(row, span, edge), 0.0F}, spaces[1]).max;
    mine = sum_pass(row, span, edge, max);
  } else {
    mine = online_pass(row, span, edge);
  }
  write_pass(row, span, edge, team_merge(mine, spaces[0]), y);
}

template <Algorithm Kind, class T>
void launch(const T* x, T* y, Shape shape, Stream stream) {
  if (!has_elements(shape)) {
    return;
  }
  const int team = team_size(row_extent(x, shape), pass_packs);
  const dim3 block = block_of_teams(team);
  for_each_grid(shape, team, [&](std::int64_t first, Shape part) {
    const std::int64_t offset = first * shape.length;
    multi_pass<Kind>
        <<<blocks_for_rows(part, block), block, 0, stream>>>(x + offset, y + offset, part);
  });
}

}  // namespace

template <class T>
void naive(const T* x, T* y, Shape shape, Stream stream) {
  launch<Algorithm::naive>(x, y, shape, stream);
}

template <class T>
void safe(const T* x, T* y, Shape shape, Stream stream) {
  launch<Algorithm::safe>(x, y, shape, stream);
}

template <class T>
void online(const T* x, T* y, Shape shape, Stream stream) {
  launch<Algorithm::online>(x, y, shape, stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                              \
  template void naive(const T*, T*, Shape, Stream); \
  template void safe(const T*, T*, Shape, Stream);  \
  template void online(const T*, T*, Shape, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)

}  // namespace gpubench::softmax
