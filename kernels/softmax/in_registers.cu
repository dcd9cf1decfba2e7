// One read and one write, with the row held in registers until its sum is known. Each thread owns
// one tile. A small tile of 16-bit elements is held as exponentials. A large one is held as loaded,
// and its exponentials are taken twice, which costs less than the registers for floats would.
#include <type_traits>

#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/partial_exchange.hpp"
#include "kernels/softmax/passes.hpp"
#include "kernels/softmax/paths.hpp"

namespace gpubench::softmax {
namespace {

// A thread's part of the slice that its group owns.
template <class T, int Packs>
class ThreadTile {
 public:
  __device__ explicit ThreadTile(const Row<T>& row, int slice = 0)
      : span_(row.slice(slice, Packs * stride())),
        edge_(Row<T>::edge_of(slice, static_cast<int>(threadIdx.x))),
        tile_(row.template load<Packs>(span_, first(), stride())),
        edge_value_(row.load_edge(edge_)) {}

  __device__ Partial partial() const {
    const float max = fmaxf(tile_.max(), edge_value_);
    const ShiftedExp exp(max);
    return {max, tile_.sum(exp) + exp(edge_value_)};
  }

  __device__ void write(const Row<T>& row, Partial total, T* y) const {
    const Probability probability(total);
    row.store(y, opaque_tile(), span_, first(), stride(), probability);
    row.store_edge(y, edge_, probability(edge_value_));
  }

 private:
  // Stops the compiler from keeping the floats that partial() widened, which would spill.
  __device__ Tile<T, Packs> opaque_tile() const {
    Tile<T, Packs> tile = tile_;
#pragma unroll
    for (Pack<T>& pack : tile.packs) {
#pragma unroll
      for ([[maybe_unused]] std::uint32_t& word : pack.words) {
#if defined(__CUDA_ARCH__)
        asm volatile("" : "+r"(word));
#elif defined(__HIP_DEVICE_COMPILE__)
        asm volatile("" : "+v"(word));
#endif
      }
    }
    return tile;
  }

  __device__ static int stride() { return static_cast<int>(blockDim.x); }
  __device__ int first() const { return span_.begin + static_cast<int>(threadIdx.x); }

  Span span_;
  int edge_;
  Tile<T, Packs> tile_;
  float edge_value_;
};

// As ThreadTile for a whole row, but it holds exponentials, taken from the thread's own maximum.
template <class T, int Packs>
class ThreadExponentials {
 public:
  __device__ explicit ThreadExponentials(const Row<T>& row) : span_(row.whole()) {
    const auto tile = row.template load<Packs>(span_, pack(0), kernels::group_size());
    const float edge_value = row.load_edge(kernels::rank_in_group());
    max_ = fmaxf(tile.max(), edge_value);
    const ShiftedExp exp(max_);
    edge_ = exp(edge_value);
    sum_ = edge_;
#pragma unroll
    for (int p = 0; p < Packs; ++p) {
#pragma unroll
      for (int i = 0; i < Pack<T>::size; ++i) {
        values_[p][i] = exp(tile.packs[p][i]);
        sum_ += values_[p][i];
      }
    }
  }

  __device__ Partial partial() const { return {max_, sum_}; }

  __device__ void write(const Row<T>& row, Partial total, T* y) const {
    const float scale = Probability(total)(max_);
#pragma unroll
    for (int p = 0; p < Packs; ++p) {
      if (span_.holds(pack(p))) {
        row.store_pack(y, pack(p), Pack<T>::generate([&](int i) { return values_[p][i] * scale; }));
      }
    }
    row.store_edge(y, kernels::rank_in_group(), edge_ * scale);
  }

 private:
  __device__ int pack(int p) const {
    return span_.begin + kernels::rank_in_group() + p * kernels::group_size();
  }

  Span span_;
  float values_[Packs][Pack<T>::size];
  float edge_;
  float max_;
  float sum_;
};

template <class T, int Packs>
__global__ void __launch_bounds__(max_block_threads) row_per_group(const T* x, T* y, Shape shape) {
  __shared__ MergeStorage storage;
  const Row<T> row(x, shape, std::int64_t{blockIdx.x} * blockDim.y + threadIdx.y);
  constexpr bool is_small = sizeof(T) == 2 && Packs <= 5;
  const std::conditional_t<is_small, ThreadExponentials<T, Packs>, ThreadTile<T, Packs>> tile(row);
  tile.write(row, kernels::group_reduce(tile.partial(), storage), y);
}

// Consecutive blocks own the slices of a row. GPUs start blocks in order, so the wait for the
// others is short; but nothing guarantees that, so a block that waits too long sums the whole
// row by itself.
template <class T, int Packs>
__global__ void __launch_bounds__(max_block_threads)
    slice_per_block(const T* x, T* y, Shape shape, int slices, int read_attempts, void* scratch) {
  __shared__ MergeStorage storage;
  __shared__ PartialExchange::Result merged;
  const unsigned row_index = blockIdx.x / slices;
  const auto slice = static_cast<int>(blockIdx.x % slices);
  const Row<T> row(x, shape, row_index);
  PartialExchange exchange(scratch, row_index, slices);
  if (kernels::in_first_warp()) {
    exchange.prefetch();
  }
  const ThreadTile<T, Packs> tile(row, slice);

  storage.reduce_warps(tile.partial());
  if (kernels::in_first_warp()) {
    exchange.publish(slice, storage.result());
    const PartialExchange::Result result = exchange.merge_all(read_attempts);
    if (gpu::own_lane() == 0) {
      merged = result;
    }
  }
  __syncthreads();

  if (merged.complete) {
    tile.write(row, merged.total, y);
  } else {
    const auto thread = static_cast<int>(threadIdx.x);
    const Partial total = kernels::group_reduce(online_pass(row, row.whole(), thread), storage);
    const Span span = row.slice(slice, Packs * static_cast<int>(blockDim.x));
    write_pass(row, span, Row<T>::edge_of(slice, thread), total, y);
  }
  if (kernels::in_first_warp()) {
    exchange.clear_if_last();
  }
}

// Calls function() with whichever of Sizes is `packs`, as a constant.
template <int... Sizes, class Function>
void with_tile_size(int packs, Function function) {
  if (!((packs == Sizes && (function(std::integral_constant<int, Sizes>{}), true)) || ...)) {
    throw std::invalid_argument("no softmax kernel holds that many packs per thread");
  }
}

}  // namespace

template <class T>
void in_one_group(const T* x, T* y, Shape shape, int packs_per_thread, Stream stream) {
  const int group = group_size_for_row(row_extent(x, shape), packs_per_thread);
  const dim3 block = block_of_groups(group);
  for_each_grid(shape, group, [&](std::int64_t first, Shape part) {
    const std::int64_t offset = first * shape.length;
    with_tile_size<1, 2, 3, 4, 5, 8>(packs_per_thread, [&](auto packs) {
      gpu::launch(row_per_group<T, decltype(packs)::value>,
                  {kernels::blocks_for_groups(part.rows, block), block, 0, stream}, x + offset,
                  y + offset, part);
    });
  });
}

template <class T>
void in_blocks(const T* x, T* y, Shape shape, BlocksPlan plan, void* scratch, Stream stream) {
  const int slice_packs = plan.threads * plan.packs_per_thread;
  const int slices = std::max(1, divide_up(row_extent(x, shape).packs, slice_packs));
  for_each_grid(shape, std::int64_t{slices} * plan.threads, [&](std::int64_t first, Shape part) {
    const std::int64_t offset = first * shape.length;
    const auto blocks = static_cast<unsigned>(part.rows * slices);
    with_tile_size<1, 2, 4, 8>(plan.packs_per_thread, [&](auto packs) {
      gpu::launch(slice_per_block<T, decltype(packs)::value>, {blocks, plan.threads, 0, stream},
                  x + offset, y + offset, part, slices, plan.read_attempts, scratch);
    });
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                          \
  template void in_one_group(const T*, T*, Shape, int, Stream); \
  template void in_blocks(const T*, T*, Shape, BlocksPlan, void*, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::softmax
