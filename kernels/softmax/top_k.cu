// Top-k in one read. A warp owns a slice of a row. As it sums the slice it keeps the k cache lines
// with the largest maxima; it then reads those again to pick the elements. If a row has several
// slices, a second launch merges their 8 * (k + 1) bytes each, a warp to a row.
#include <gpubench/gpu/launch.hpp>

#include "kernels/common/warp_select.hpp"
#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/partial.hpp"
#include "kernels/softmax/paths.hpp"
#include "kernels/softmax/top_lines.hpp"

namespace gpubench::softmax {
namespace {

constexpr int top_k_threads = 128;
// Per multiprocessor. More would leave too few registers, and a spill in the scan costs a fifth.
constexpr int top_k_resident_blocks = gpu::resident_blocks(6);

// Limits on slicing. A slice's fixed cost is that of reading a few tiles.
constexpr std::int64_t min_slice_length = 4096;
constexpr std::int64_t max_slices_per_row = 1024;
constexpr std::int64_t max_total_slices = 16384;

using WarpTopK = kernels::WarpTopK<max_k>;
using Key = WarpTopK::Key;
constexpr Key no_key = WarpTopK::no_key;

// Orders elements by value, then by earlier position. Every element's key is above no_key.
__device__ Key make_key(float value, int position) {
  return Key{sort_key(value)} << 32 | ~static_cast<std::uint32_t>(position);
}

__device__ float value_of(Key key) {
  return kernels::float_from_radix_key(static_cast<std::uint32_t>(key >> 32));
}

__device__ int position_of(Key key) {
  return static_cast<int>(~static_cast<std::uint32_t>(key));
}

// Cheaper than making the key, and never true for an element that offer() would take.
__device__ bool is_rejected(float value, const WarpTopK& best) {
  return value < value_of(best.threshold());
}

template <class T>
struct Output {
  TopK top;
  const T* softmax;  // to take the probabilities from; null to compute them

  __device__ void write(Shape shape, std::int64_t row, WarpTopK& best, Partial total) const {
    const Probability probability(total);
    best.for_each([&](int rank, Key key) {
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

// Eight neighbouring lanes hold eight lines, a pack of each per lane. Returns to the i-th of them
// the maximum of the i-th line: at each step a lane hands half of its lines to a partner.
__device__ float line_max(float (&pack_max)[line_packs]) {
#pragma unroll
  for (int half = line_packs / 2; half > 0; half /= 2) {
    const bool upper = (gpu::own_lane() & half) != 0;
#pragma unroll
    for (int i = 0; i < half; ++i) {
      const float kept = upper ? pack_max[i + half] : pack_max[i];
      const float given = upper ? pack_max[i] : pack_max[i + half];
      pack_max[i] = fmaxf(kept, gpu::shuffle_xor(given, half));
    }
  }
  return pack_max[0];
}

// The one pass over the slice, a line per lane at a time.
template <class T>
__device__ void scan_lines(const Row<T>& row, Span span, TopLines& top_lines,
                           RunningPartial& running, bool sums) {
  const int in_line = gpu::own_lane() % line_packs;
  const int lane_offset = (gpu::own_lane() - in_line) * line_packs + in_line;
  for (int first = span.begin; first < span.end; first += line_packs * gpu::warp_size) {
    const auto tile = row.template load<line_packs>(span, first + lane_offset, line_packs);
    const int line = first + gpu::own_lane() * line_packs;
    float pack_max[line_packs];
#pragma unroll
    for (int p = 0; p < line_packs; ++p) {
      pack_max[p] = max_in(tile.packs[p]);
    }
    if (sums) {
      running.raise_max(tile.max());
      running.add(tile);
    }
    const std::uint32_t max = sort_key(line_max(pack_max));
    top_lines.offer(line < span.end ? max : 0, line);
  }
  top_lines.prune();
}

// Each lane takes 32 elements of the top lines at a time, and marks the few that are candidates.
// It fetches those once more, from the cache, as registers cannot be indexed at run time.
template <class T>
__device__ void offer_lines(const Row<T>& row, Span span, const TopLines& top_lines,
                            WarpTopK& best) {
  constexpr int pack_size = Pack<T>::size;
  constexpr int lane_packs = 32 / pack_size;
  const int packs = top_lines.size() * line_packs;
  for (int base = 0; base < packs; base += lane_packs * gpu::warp_size) {
    const auto pack_number = [&](int p) {
      const int i = base + p * gpu::warp_size + gpu::own_lane();
      return i < packs ? top_lines.line(i / line_packs) + i % line_packs : span.end;
    };
    Tile<T, lane_packs> tile;
    std::uint32_t candidates = 0;
#pragma unroll
    for (int p = 0; p < lane_packs; ++p) {
      const int number = pack_number(p);
      tile.packs[p] = row.template load<1>(span, number, 0).packs[0];
      candidates |= span.holds(number) ? ((1U << pack_size) - 1) << (p * pack_size) : 0;
    }
#pragma unroll
    for (int i = 0; i < 32; ++i) {
      candidates &= is_rejected(tile.packs[i / pack_size][i % pack_size], best) ? ~(1U << i) : ~0U;
    }
    for (; gpu::ballot(candidates != 0) != 0; candidates &= candidates - 1) {
      Key key = no_key;
      if (candidates != 0) {
        const int i = static_cast<int>(__ffs(static_cast<int>(candidates))) - 1;
        const int position = row.position(pack_number(i / pack_size)) + i % pack_size;
        key = make_key(row.at(position), position);
      }
      best.offer(key);
    }
  }
}

template <class T>
__global__ void __launch_bounds__(top_k_threads, top_k_resident_blocks)
    select_in_slices(const T* x, Output<T> output, Shape shape, int slices, int slice_packs,
                     void* scratch) {
  __shared__ TopLines::Storage lines[top_k_threads / gpu::warp_size];
  __shared__ WarpTopK::Storage elements[top_k_threads / gpu::warp_size];
  const unsigned warp = blockIdx.x * blockDim.y + threadIdx.y;
  const unsigned row_index = warp / slices;
  const auto slice = static_cast<int>(warp % slices);
  if (row_index >= shape.rows) {
    return;
  }
  const Row<T> row(x, shape, row_index);
  const Span span = row.slice(slice, slice_packs);
  const int edge = Row<T>::edge_of(slice, gpu::own_lane());
  const float edge_value = row.load_edge(edge);

  RunningPartial running(edge_value, edge_value);
  TopLines top_lines(output.top.k, lines[threadIdx.y]);
  scan_lines(row, span, top_lines, running, output.softmax == nullptr);

  WarpTopK best(output.top.k, elements[threadIdx.y], Key{top_lines.threshold()} << 32);
  best.offer(row.has_edge(edge) ? make_key(edge_value, row.edge_position(edge)) : no_key);
  offer_lines(row, span, top_lines, best);

  const Partial partial = Merge::warp_reduce(running.result());
  if (slices == 1) {
    output.write(shape, row_index, best, partial);
    return;
  }
  const SliceResults results(scratch, row_index, slices, output.top.k);
  best.for_each([&](int rank, Key key) { results.key(slice, rank) = key; });
  if (gpu::own_lane() == 0) {
    results.partial(slice) = gpu::same_bits<Key>(partial);
  }
}

template <class T>
__global__ void __launch_bounds__(top_k_threads)
    merge_slices(Output<T> output, Shape shape, int slices, void* scratch) {
  __shared__ WarpTopK::Storage elements[top_k_threads / gpu::warp_size];
  const unsigned row_index = blockIdx.x * blockDim.y + threadIdx.y;
  if (row_index >= shape.rows) {
    return;
  }
  const int k = output.top.k;
  const SliceResults results(scratch, row_index, slices, k);
  Partial partial = Merge::identity();
  for (int slice = gpu::own_lane(); slice < slices; slice += gpu::warp_size) {
    partial = Merge::combine(partial, gpu::same_bits<Partial>(results.partial(slice)));
  }

  // The keys are stored rank by rank. Once `slices` consecutive ones were below the threshold, that
  // includes one of every slice, whose later keys are smaller still.
  WarpTopK best(k, elements[threadIdx.y]);
  const Key* const keys = &results.key(0, 0);
  for (int base = 0, failed = 0; base < slices * k && failed < slices; base += gpu::warp_size) {
    const int i = base + gpu::own_lane();
    failed = best.offer(i < slices * k ? keys[i] : no_key) ? 0 : failed + gpu::warp_size;
  }
  output.write(shape, row_index, best, Merge::warp_reduce(partial));

  gpu::sync_warp();
  for (int i = gpu::own_lane(); i < slices * (k + 1); i += gpu::warp_size) {
    results.words[i] = 0;
  }
}

std::int64_t slices_allowed_by_length(Shape shape) {
  return std::clamp<std::int64_t>(shape.length / min_slice_length, 1, max_slices_per_row);
}

// Just enough warps to saturate the memory, and fewer for a large k, since a slice's fixed cost
// grows with k. With more rows than that, long ones are still cut, so that the last, partly filled
// wave of warps is a small part of the whole.
int choose_slices(Shape shape, int k) {
  constexpr std::int64_t long_slice = 32000;
  const bool is_small_k = k <= 16;
  const std::int64_t wave = std::int64_t{is_small_k ? 24 : 16} * gpu::limits().multiprocessors;
  const bool needs_waves = is_small_k && 2 * shape.rows > wave;
  const std::int64_t warps = std::min(needs_waves ? 6 * wave : wave, max_total_slices);
  const std::int64_t max_by_length =
      needs_waves ? shape.length / long_slice : slices_allowed_by_length(shape);
  return static_cast<int>(std::max<std::int64_t>(std::min(warps / shape.rows, max_by_length), 1));
}

template <class T>
void launch_top_k(const T* x, const T* softmax, TopK top, Shape shape, void* scratch,
                  Stream stream) {
  const int warp_size = gpu::limits().warp_size;
  const int slices = choose_slices(shape, top.k);
  const int slice_packs = round_up(divide_up(row_extent(x, shape).packs, slices), line_packs);
  const dim3 block(warp_size, top_k_threads / warp_size);
  for_each_grid(shape, std::int64_t{slices} * warp_size, [&](std::int64_t first, Shape part) {
    const std::int64_t offset = first * shape.length;
    const Output<T> output{
        .top = {top.probabilities + first * top.k, top.positions + first * top.k, top.k},
        .softmax = softmax == nullptr ? nullptr : softmax + offset};
    const auto blocks = static_cast<unsigned>(divide_up<std::int64_t>(part.rows * slices, block.y));
    select_in_slices<<<blocks, block, 0, stream>>>(x + offset, output, part, slices, slice_packs,
                                                   scratch);
    if (slices > 1) {
      merge_slices<<<kernels::blocks_for_groups(part.rows, block), block, 0, stream>>>(
          output, part, slices, scratch);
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
    launch_top_k<T>(x, nullptr, top, shape, scratch, stream);
  }
}

template <class T>
void top_k_unfused(const T* x, T* y, TopK top, Shape shape, void* scratch, Stream stream) {
  check_k(top.k, shape);
  if (has_elements(shape)) {
    tuned(x, y, shape, scratch, stream);
    launch_top_k<T>(x, y, top, shape, scratch, stream);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                             \
  template void top_k_fused(const T*, TopK, Shape, void*, Stream); \
  template void top_k_unfused(const T*, T*, TopK, Shape, void*, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::softmax
