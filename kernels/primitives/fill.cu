// A thread writes one pack. The first block also takes the items around the whole packs.
#include <gpubench/detail/integers.hpp>

#include "kernels/primitives/grid_stride.hpp"
#include "kernels/primitives/primitives.hpp"

namespace gpubench::primitives {
namespace {

constexpr int fill_threads = 512;

template <class T>
__global__ void __launch_bounds__(fill_threads) fill_kernel(T* out, PackedRange<T> range, T value) {
  const std::int64_t pack = std::int64_t{fill_threads} * blockIdx.x + threadIdx.x;
  if (pack < range.packs) {
    store_pack(out + range.first_item_of(pack), Pack<T>::filled(value));
  }
  if (const std::int64_t edge = threadIdx.x; blockIdx.x == 0 && edge < range.head + range.tail) {
    out[edge < range.head ? edge : edge + range.packs * Pack<T>::size] = value;
  }
}

}  // namespace

template <class T>
void fill(T* out, std::int64_t n, T value, Stream stream) {
  // HIP takes fewer than 2^32 threads in a grid.
  constexpr std::int64_t grid_items = std::int64_t{1} << 32;
  for (std::int64_t first = 0; first < n; first += grid_items) {
    const PackedRange<T> range(out + first, std::min(n - first, grid_items));
    const auto blocks =
        std::max<std::int64_t>(divide_up<std::int64_t>(range.packs, fill_threads), 1);
    gpu::launch(fill_kernel<T>, {static_cast<unsigned>(blocks), fill_threads, 0, stream},
                out + first, range, value);
  }
  gpu::check_launch("launching a fill");
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T) template void fill(T*, std::int64_t, T, Stream);
GPUBENCH_PRIMITIVES_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::primitives
