// Top-k in one read. A warp owns a slice of a row and keeps its Partial and its k best elements.
// A lane compares only its tile's maximum with the k-th best, and is seldom above it. If a row has
// several slices, a second launch merges their 8 * (k + 1) bytes each, a warp to a row.
#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/leaders.hpp"
#include "kernels/softmax/partial.hpp"
#include "kernels/softmax/paths.hpp"

namespace gpubench::softmax {
int tune_slices = 0;  // TUNE
namespace {

constexpr int block_threads = 128;
constexpr int tile_packs = 8;

// Rows are sliced until there are this many slices in all, or they get this short.
constexpr std::int64_t max_total_slices = 16384 * 4;
constexpr std::int64_t min_slice_length = 2048;
constexpr std::int64_t max_slices_per_row = 1024;

template <class T>
struct Output {
  TopK top;
  const T* softmax;  // to take the probabilities from; null to compute them

  __device__ void write(Shape shape, std::int64_t row, const Leaders& leaders,
                        Partial total) const {
    const Probability probability(total);
    leaders.for_each([&](int rank, Key key) {
      const int position = position_of(key);
      top.positions[row * top.k + rank] = position;
      top.probabilities[row * top.k + rank] =
          softmax == nullptr ? probability(value_of(key))
                             : static_cast<float>(softmax[row * shape.length + position]);
    });
  }
};

// A row's scratch memory: each slice's Partial, then each slice's best key, second best key, ...
struct SliceResults {
  Key* words;
  int slices;

  __device__ SliceResults(void* scratch, std::int64_t row, int slice_count, int k)
      : words(static_cast<Key*>(scratch) + row * slice_count * (k + 1)), slices(slice_count) {}

  __device__ Key& partial(int slice) const { return words[slice]; }
  __device__ Key& key(int slice, int rank) const { return words[(rank + 1) * slices + slice]; }
};

// Offers the elements of every lane whose tile may hold a leader. Such a lane spreads its tile
// over the warp through `spread`, so that its elements are tested side by side.
template <class T>
__device__ void offer_tiles(Leaders& leaders, const Row<T>& row, Span span, int warp_first,
                            const Tile<T, tile_packs>& tile, float tile_max,
                            Tile<T, tile_packs>& spread) {
  constexpr int pack_size = Pack<T>::size;
  const int first = warp_first + own_lane();
  Key bound = first < span.end ? make_key(tile_max, row.position(max(first, 0))) : no_key;
  for (std::uint64_t lanes = gpu::ballot(bound > leaders.threshold()); lanes != 0;
       lanes = gpu::ballot(bound > leaders.threshold())) {
    const int lane = highest_lane(lanes);
    if (own_lane() == lane) {
      spread = tile;
      bound = no_key;
    }
    gpu::sync_warp();
#pragma unroll
    for (int base = 0; base < tile_packs * pack_size; base += gpu::warp_size) {
      const int i = base + own_lane();
      const int pack = warp_first + lane + i / pack_size * gpu::warp_size;
      Key key = no_key;
      if (i < tile_packs * pack_size && span.holds(pack)) {
        key = make_key(spread.packs[i / pack_size][i % pack_size],
                       row.position(pack) + i % pack_size);
      }
      leaders.offer(key);
    }
    gpu::sync_warp();
  }
}

template <class T>
__global__ void __launch_bounds__(block_threads)
    select_in_slices(const T* x, Output<T> output, Shape shape, int slices, int slice_packs,
                     void* scratch) {
  __shared__ Tile<T, tile_packs> spread[block_threads / gpu::warp_size];
  const unsigned warp = blockIdx.x * blockDim.y + threadIdx.y;
  const unsigned row_index = warp / slices;
  const auto slice = static_cast<int>(warp % slices);
  if (row_index >= shape.rows) {
    return;
  }
  const Row<T> row(x, shape, row_index);
  const Span span = row.slice(slice, slice_packs);
  const int edge = Row<T>::edge_of(slice, own_lane());
  const float edge_value = row.load_edge(edge);

  RunningPartial running(edge_value, edge_value);
  Leaders leaders(output.top.k);
  leaders.offer(row.has_edge(edge) ? make_key(edge_value, row.edge_position(edge)) : no_key);
  for (int first = span.begin; first < span.end; first += tile_packs * gpu::warp_size) {
    const auto tile = row.template load<tile_packs>(span, first + own_lane(), gpu::warp_size);
    const float tile_max = tile.max();
    if (output.softmax == nullptr) {
      running.raise_max(tile_max);
      running.add(tile);
    }
    offer_tiles(leaders, row, span, first, tile, tile_max, spread[threadIdx.y]);
  }

  const Partial partial = warp_merge(running.result());
  if (slices == 1) {
    output.write(shape, row_index, leaders, partial);
    return;
  }
  const SliceResults results(scratch, row_index, slices, output.top.k);
  leaders.for_each([&](int rank, Key key) { results.key(slice, rank) = key; });
  if (own_lane() == 0) {
    results.partial(slice) = same_bits<Key>(partial);
  }
}

template <class T>
__global__ void __launch_bounds__(block_threads)
    merge_slices(Output<T> output, Shape shape, int slices, void* scratch) {
  const unsigned row_index = blockIdx.x * blockDim.y + threadIdx.y;
  if (row_index >= shape.rows) {
    return;
  }
  const int k = output.top.k;
  const SliceResults results(scratch, row_index, slices, k);
  Partial partial = Partial::empty();
  for (int slice = own_lane(); slice < slices; slice += gpu::warp_size) {
    partial = merge(partial, same_bits<Partial>(results.partial(slice)));
  }

  // Once as many keys in a row as there are slices have failed, each slice has had one fail, and
  // its later keys are smaller still.
  Leaders leaders(k);
  const Key* const keys = &results.key(0, 0);
  for (int base = 0, failed = 0; base < slices * k && failed < slices; base += gpu::warp_size) {
    const int i = base + own_lane();
    failed = leaders.offer(i < slices * k ? keys[i] : no_key) ? 0 : failed + gpu::warp_size;
  }
  output.write(shape, row_index, leaders, warp_merge(partial));

  gpu::sync_warp();
  for (int i = own_lane(); i < slices * (k + 1); i += gpu::warp_size) {
    results.words[i] = 0;
  }
}

std::int64_t slices_allowed_by_length(Shape shape) {
  return std::clamp<std::int64_t>(shape.length / min_slice_length, 1, max_slices_per_row);
}

template <class T>
void select(const T* x, const T* softmax, TopK top, Shape shape, void* scratch, Stream stream) {
  const int warp_size = gpu::limits().warp_size;
  auto slices = static_cast<int>(
      std::clamp<std::int64_t>(4096 / shape.rows, 1, slices_allowed_by_length(shape)));
  if (tune_slices) {
    slices = tune_slices;  // TUNE
  }
  const int slice_packs = round_up(divide_up(row_extent(x, shape).packs, slices), line_packs);
  const dim3 block(warp_size, block_threads / warp_size);
  for_each_grid(shape, std::int64_t{slices} * warp_size, [&](std::int64_t first, Shape part) {
    const std::int64_t offset = first * shape.length;
    const Output<T> output{
        .top = {top.probabilities + first * top.k, top.positions + first * top.k, top.k},
        .softmax = softmax == nullptr ? nullptr : softmax + offset};
    const auto blocks = static_cast<unsigned>(divide_up<std::int64_t>(part.rows * slices, block.y));
    select_in_slices<<<blocks, block, 0, stream>>>(x + offset, output, part, slices, slice_packs,
                                                   scratch);
    if (slices > 1) {
      merge_slices<<<blocks_for_rows(part, block), block, 0, stream>>>(output, part, slices,
                                                                       scratch);
    }
  });
}

}  // namespace

std::size_t top_k_scratch_bytes(Shape shape) {
  const std::int64_t per_row = slices_allowed_by_length(shape);
  const std::int64_t slices = per_row == 1 ? 0 : std::min(shape.rows * per_row, max_total_slices);
  return slices * (max_k + 1) * sizeof(Key);
}

template <class T>
void top_k_fused(const T* x, TopK top, Shape shape, void* scratch, Stream stream) {
  check_k(top.k, shape);
  if (has_elements(shape)) {
    select<T>(x, nullptr, top, shape, scratch, stream);
  }
}

template <class T>
void top_k_unfused(const T* x, T* y, TopK top, Shape shape, void* scratch, Stream stream) {
  check_k(top.k, shape);
  if (has_elements(shape)) {
    tuned(x, y, shape, scratch, stream);
    select<T>(x, y, top, shape, scratch, stream);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                             \
  template void top_k_fused(const T*, TopK, Shape, void*, Stream); \
  template void top_k_unfused(const T*, T*, TopK, Shape, void*, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)

}  // namespace gpubench::softmax
