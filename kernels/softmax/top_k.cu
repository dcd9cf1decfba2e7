// Top-k in one launch and little more than one read. One or several blocks read a row and keep the
// maximum of each of its segments. The k segments with the largest maxima hold the k best elements,
// since an element of any other loses to each of those maxima. So one block selects about k
// segments, reads them again, and ranks the few elements that reach the k-th maximum.
#include <algorithm>
#include <bit>

#include <gpubench/gpu/launch.hpp>

#include "kernels/common/block_select.hpp"
#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/paths.hpp"
#include "kernels/softmax/posted_maxima.hpp"
#include "kernels/softmax/segment_maxima.hpp"

namespace gpubench::softmax {
namespace {

using kernels::KeyList;
using kernels::SelectKey;

// The low bits of a float that are zero in every value of T.
template <class T>
constexpr int unused_bits = std::is_same_v<T, float> ? 0 : (std::is_same_v<T, f16> ? 13 : 16);

// NaN ranks as -inf.
__device__ float rankable(float value) {
  return fmaxf(value, minus_infinity);
}

template <class T>
struct Output {
  TopK top;
  const T* softmax;  // to take the probabilities from; null to compute them

  Output from_row(std::int64_t row, Shape shape) const {
    return {{top.probabilities + row * top.k, top.positions + row * top.k, top.k},
            softmax == nullptr ? nullptr : softmax + row * shape.length};
  }
};

// What both kernels keep in shared memory, beside the values that they select from.
struct Storage {
  kernels::BlockSelect select;
  KeyList elements;
  MergeStorage merge;
  Partial total;

  // Has a barrier, and another must follow before write().
  __device__ void begin(Partial of_thread) {
    elements.clear();
    merge.reduce_warps(of_thread);
    if (kernels::thread_index() >= kernels::block_size() - gpu::warp_size) {
      const Partial merged = merge.result();
      if (gpu::own_lane() == 0) {
        total = merged;
      }
    }
  }

  template <class T>
  __device__ void write(Output<T> output, Shape shape, std::int64_t row) const {
    const TopK top = output.top;
    const Probability probability(total);
    elements.for_each_ranked([&](int rank, SelectKey key) {
      if (rank < top.k) {
        const int position = kernels::index_of(key);
        top.positions[row * top.k + rank] = position;
        top.probabilities[row * top.k + rank] =
            output.softmax == nullptr
                ? probability(kernels::value_of(key))
                : static_cast<float>(output.softmax[row * shape.length + position]);
      }
    });
  }
};

// Pads as BlockSelect::list_largest() asks.
__device__ void pad(float* values, int count) {
  if (const int i = count + kernels::thread_index(); i < round_up(count, 4)) {
    values[i] = NAN;
  }
}

// The packs of the listed segments, numbered from 0.
struct ListedPacks {
  Segments segments;
  const KeyList& list;

  __device__ int count() const { return list.size << segments.pack_bits; }

  // Its number in the row, which Span::holds() may reject at either end of the row.
  __device__ int operator[](int i) const {
    const int segment = kernels::index_of(list.keys[i >> segments.pack_bits]);
    return segments.first_pack(segment) + (i & ((1 << segments.pack_bits) - 1));
  }
};

// Sets the bit `first_bit + i` if element i reaches `bound`. NaN is marked too, as it ranks as
// -inf.
template <class T>
__device__ void mark_reaching(const Pack<T>& pack, float bound, unsigned first_bit,
                              std::uint32_t& marked) {
#pragma unroll
  for (int i = 0; i < Pack<T>::size; ++i) {
    if (!(pack[i] < bound)) {
      marked |= 1U << (first_bit + i);
    }
  }
}

// Lists the elements of these packs, and of the row's edges, that reach `bound`. A thread marks
// them in its tile, and then fetches them again from L1, as registers cannot be indexed at run
// time.
template <class T>
__device__ void list_elements(const Row<T>& row, ListedPacks packs, float bound, int k,
                              Storage& storage) {
  constexpr unsigned pack_size = Pack<T>::size;
  constexpr int tile_packs = 4;
  const auto key_at = [&](int position) {
    return kernels::select_key(rankable(row.at(position)), position);
  };
  const Span span = packs.segments.span;
  const int count = packs.count();
  const int thread = kernels::thread_index();
  const int stride = kernels::block_size();
#pragma unroll 1
  for (int first = thread; first < count; first += tile_packs * stride) {
    Pack<T> tile[tile_packs];
    bool is_loaded[tile_packs];
#pragma unroll
    for (int p = 0; p < tile_packs; ++p) {
      const int pack = packs[min(first + p * stride, count - 1)];
      is_loaded[p] = first + p * stride < count && span.holds(pack);
      if (is_loaded[p]) {
        tile[p] = kernels::load_read_only(row.body() + pack);
      }
    }
    std::uint32_t marked = 0;
#pragma unroll
    for (int p = 0; p < tile_packs; ++p) {
      if (is_loaded[p]) {
        mark_reaching(tile[p], bound, p * pack_size, marked);
      }
    }
    const bool fitted = storage.elements.append(marked, [&](unsigned bit) {
      const int pack = packs[first + static_cast<int>(bit / pack_size) * stride];
      return key_at(row.position(pack) + static_cast<int>(bit % pack_size));
    });
    if (!fitted) {
      break;
    }
  }
  if (row.has_edge(thread) && !(row.load_edge(thread) < bound)) {
    storage.elements.append(1, [&](int) { return key_at(row.edge_position(thread)); });
  }

  const int in_packs = count * static_cast<int>(pack_size);
  storage.select.refill_if_full(storage.elements, in_packs + 2 * pack_size, k, [&](unsigned i) {
    const int edge = static_cast<int>(i) - in_packs;
    const int pack = packs[min(static_cast<int>(i / pack_size), count - 1)];
    const bool exists = edge < 0 ? span.holds(pack) : row.has_edge(edge);
    const int position =
        edge < 0 ? row.position(pack) + static_cast<int>(i % pack_size) : row.edge_position(edge);
    return exists ? key_at(position) : kernels::no_key;
  });
}

struct Layout {
  unsigned whole_rows;
  unsigned blocks;  // for each of the other rows
  int segment_pack_bits;
  int max_segments;
};

template <class T>
__global__ void __launch_bounds__(max_top_k_threads, gpu::resident_blocks(2))
    select_by_segments(const T* x, Output<T> output, Shape shape, Layout layout, uint4* scratch) {
  __shared__ Storage storage;
  __shared__ KeyList best_segments;
  auto* const maxima = gpu::dynamic_shared_memory<float>();

  const bool is_shared = blockIdx.x >= layout.whole_rows;
  const unsigned shared_row = is_shared ? (blockIdx.x - layout.whole_rows) / layout.blocks : 0;
  const unsigned row_index = is_shared ? layout.whole_rows + shared_row : blockIdx.x;
  const auto blocks = static_cast<int>(is_shared ? layout.blocks : 1);
  const int block =
      is_shared ? static_cast<int>(blockIdx.x - layout.whole_rows - shared_row * layout.blocks) : 0;
  const bool selects = block == blocks - 1;
  const int block_warps = kernels::block_size() / gpu::warp_size;
  const int warps = blocks * block_warps;
  const int warp = block * block_warps + kernels::warp_index();
  const Row<T> row(x, shape, row_index);
  const Segments segments{row.whole(), layout.segment_pack_bits};
  const PostedMaxima posted(scratch, static_cast<int>(shared_row), warps, layout.max_segments);
  if (is_shared && selects) {
    posted.prefetch(layout.max_segments);
  }

  const float edge_value = row.load_edge(Row<T>::edge_of(block, kernels::thread_index()));
  RunningPartial running(minus_infinity, minus_infinity);
  find_maxima(row, segments, warp, warps, running, output.softmax == nullptr,
              [&](int segment, float max) {
                if (is_shared) {
                  posted.post_maximum(segment, max);
                } else {
                  maxima[segment] = max;
                }
              });
  Partial partial =
      Merge::combine(running.result(), RunningPartial(edge_value, edge_value).result());
  if (is_shared) {
    partial = Merge::warp_reduce(partial);
    if (gpu::own_lane() == 0) {
      posted.post_partial(warp, partial);
    }
    if (!selects) {
      return;
    }
    partial = posted.collect(segments.count(), maxima);
  } else {
    pad(maxima, segments.count());
  }
  best_segments.clear();
  storage.begin(partial);

  const int k = output.top.k;
  // The first segment may lie wholly before the row, and must not take the place of a real one.
  const int wanted = segments.first_pack(1) <= 0 ? k + 1 : k;
  const float bound =
      storage.select.list_largest(maxima, segments.count(), wanted, unused_bits<T>, best_segments);
  list_elements(row, {segments, best_segments}, bound, k, storage);
  storage.write(output, shape, row_index);
}

// A row with too few segments to rule out most of them. A block copies it to shared memory.
template <class T>
__global__ void __launch_bounds__(max_top_k_threads, gpu::resident_blocks(4))
    select_in_shared_memory(const T* x, Output<T> output, Shape shape) {
  constexpr int in_flight = 8;
  __shared__ Storage storage;
  auto* const values = gpu::dynamic_shared_memory<float>();
  const T* const row = x + blockIdx.x * shape.length;
  const auto length = static_cast<int>(shape.length);
  const int stride = kernels::block_size();

  RunningPartial running(minus_infinity, minus_infinity);
#pragma unroll 1
  for (int first = kernels::thread_index(); first < length; first += in_flight * stride) {
    Tile<float, in_flight / 4> tile;
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const int position = first + i * stride;
      const float value = position < length ? static_cast<float>(row[position]) : minus_infinity;
      tile.packs[i / 4].words[i % 4] = __float_as_uint(value);
    }
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      if (first + i * stride < length) {
        values[first + i * stride] = rankable(tile.packs[i / 4][i % 4]);
      }
    }
    running.raise_max(tile.max());
    running.add(tile);
  }
  pad(values, length);
  storage.begin(running.result());
  storage.select.list_largest(values, length, output.top.k, unused_bits<T>, storage.elements);
  storage.write(output, shape, blockIdx.x);
}

}  // namespace

template <class T>
void top_k_in_shared_memory(const T* x, const T* softmax, TopK top, Shape shape, int threads,
                            Stream stream) {
  const std::size_t shared_bytes = round_up(static_cast<int>(shape.length), 4) * sizeof(float);
  for_each_grid(shape, threads, [&](std::int64_t first, Shape part) {
    gpu::launch(select_in_shared_memory<T>,
                {static_cast<unsigned>(part.rows), threads, shared_bytes, stream},
                x + first * shape.length, Output<T>{top, softmax}.from_row(first, shape), part);
  });
}

template <class T>
void top_k_by_segments(const T* x, const T* softmax, TopK top, Shape shape, SegmentsPlan plan,
                       void* scratch, Stream stream) {
  const int pack_bits = std::countr_zero(static_cast<unsigned>(plan.segment_packs));
  const int max_segments = divide_up(row_extent(x, shape).packs, plan.segment_packs);
  const std::size_t shared_bytes = round_up(max_segments, 4) * sizeof(float);
  // Scratch memory is promised to be aligned to 8 bytes only.
  auto* const bytes = static_cast<char*>(scratch);
  auto* const packs =
      reinterpret_cast<uint4*>(bytes + kernels::items_to_boundary(bytes, pack_bytes));
  const std::int64_t threads_per_row = std::int64_t{plan.blocks} * plan.threads;
  for_each_grid(shape, threads_per_row, [&](std::int64_t first, Shape part) {
    const std::int64_t whole_rows =
        std::clamp<std::int64_t>(shape.rows - plan.shared_rows - first, 0, part.rows);
    const Layout layout{static_cast<unsigned>(whole_rows), static_cast<unsigned>(plan.blocks),
                        pack_bits, max_segments};
    const auto grid = static_cast<unsigned>(whole_rows + (part.rows - whole_rows) * plan.blocks);
    gpu::launch(select_by_segments<T>, {grid, plan.threads, shared_bytes, stream},
                x + first * shape.length, Output<T>{top, softmax}.from_row(first, shape), part,
                layout, packs);
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                                                \
  template void top_k_in_shared_memory(const T*, const T*, TopK, Shape, int, Stream); \
  template void top_k_by_segments(const T*, const T*, TopK, Shape, SegmentsPlan, void*, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::softmax
