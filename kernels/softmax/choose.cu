// Which kernel runs for which shape.
#include "kernels/softmax/board.hpp"
#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/paths.hpp"
#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax {

std::size_t scratch_bytes(Shape shape) {
  if (!has_elements(shape)) {
    return 0;
  }
  const int slices = std::min(max_slices, static_cast<int>(shape.length / 1024) + 2);
  const std::size_t boards = shape.rows * Board::words_per_row(slices) * sizeof(Board::Word);
  return std::max(boards, top_k_scratch_bytes(shape));
}

template <class T>
void portable(const T* x, T* y, Shape shape, void* scratch, Stream stream) {
  if (!has_elements(shape)) {
    return;
  }
  const int packs = row_extent(x, shape).packs;
  if (packs <= 4096) {
    in_one_team(x, y, shape, packs <= 1024 ? 4 : 8, stream);
  } else if (packs <= 2048 * std::min(max_slices, gpu::limits().multiprocessors)) {
    in_blocks(x, y, shape, {.packs_per_thread = 8, .threads = 256}, scratch, stream);
  } else {
    in_two_launches(x, y, shape, std::min(max_slices, packs / 2048), scratch, stream);
  }
}

template <class T>
void tuned(const T* x, T* y, Shape shape, void* scratch, Stream stream) {
  portable(x, y, shape, scratch, stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                        \
  template void portable(const T*, T*, Shape, void*, Stream); \
  template void tuned(const T*, T*, Shape, void*, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)

}  // namespace gpubench::softmax
