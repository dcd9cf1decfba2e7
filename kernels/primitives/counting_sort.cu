// A counting sort. Keys without values need not be moved: one launch counts them, a scan finds
// where each key's run ends, and a last launch writes the runs. That is one read and one write.
// For a short input of 8-bit keys, one block does all three.
#include <bit>

#include <gpubench/detail/integers.hpp>

#include "kernels/common/partition_point.hpp"
#include "kernels/common/scan.hpp"
#include "kernels/primitives/grid_stride.hpp"
#include "kernels/primitives/primitives.hpp"
#include "kernels/primitives/scratch.hpp"

namespace gpubench::primitives {
namespace {

constexpr int count_threads = 1024;
constexpr int write_threads = 256;
constexpr int max_write_depth = 8;
constexpr std::int64_t max_keys_for_one_block = 1 << 16;

// The histogram has a bin for each possible key, starting from the lowest.
template <class T>
constexpr int bins = 1 << (8 * sizeof(T));

template <class T>
constexpr int lowest_key = -bins<T> / 2;

// With few keys, each bank of shared memory has counters of its own and no two lanes collide.
template <class T>
constexpr int counter_copies = sizeof(T) == 1 ? 32 : 1;

// Counts `row_bins` bins in the block's part of the input. Thread i then calls
// on_total(first_bin + i, its count), and so on in turn.
template <class T, class OnTotal>
__device__ void histogram(const T* in, const PackedRange<T>& range, int first_bin, int row_bins,
                          OnTotal on_total) {
  auto* const counters = gpu::dynamic_shared_memory<unsigned>();
  for (int i = thread_index(); i < row_bins * counter_copies<T>; i += count_threads) {
    counters[i] = 0;
  }
  __syncthreads();
  unsigned* const lane_counters = counters + thread_index() % counter_copies<T>;
  for_each_pack_strided(
      range, [&](std::int64_t first, int count) { return load_pack(in + first, count); },
      [&](std::int64_t, int count, const Pack<T>& keys) {
#pragma unroll
        for (int i = 0; i < Pack<T>::size; ++i) {
          const unsigned in_row = keys[i] - lowest_key<T> - first_bin;
          if (i < count && (sizeof(T) == 1 || in_row < static_cast<unsigned>(row_bins))) {
            atomicAdd(&lane_counters[std::size_t{in_row} * counter_copies<T>], 1U);
          }
        }
      });
  __syncthreads();
  for (int i = thread_index(); i < row_bins; i += count_threads) {
    Word total = 0;
    for (int copy = 0; copy < counter_copies<T>; ++copy) {
      total += counters[i * counter_copies<T> + (i + copy) % counter_copies<T>];
    }
    on_total(first_bin + i, total);
  }
}

// Counters for all 16-bit keys do not fit in shared memory. So each row of the grid reads the
// whole input, and counts `row_bins` of the bins.
template <class T>
__global__ void __launch_bounds__(count_threads)
    count_kernel(const T* in, PackedRange<T> range, int row_bins, Scratch* scratch) {
  const int first_bin = static_cast<int>(blockIdx.y) * row_bins;
  histogram(in, range, first_bin, row_bins, [&](int bin, Word total) {
    if (total != 0) {
      atomicAdd(reinterpret_cast<Word*>(&scratch->key_counts[bin]), total);
    }
  });
}

// The bin that belongs at `index`, which is known to lie from `low` to `high`.
__device__ int bin_at(const std::int64_t* ends, std::int64_t index, int low, int high) {
  return partition_point(low, high, [&](int bin) { return ends[bin] <= index; });
}

// The same by the whole block, as a search with 256 branches at each step.
template <class T>
__device__ int bin_at_by_block(const std::int64_t* ends, std::int64_t index) {
  int bin = 0;
  for (int step = bins<T> / write_threads; step > 0; step /= write_threads) {
    bin += step * __syncthreads_count(ends[bin + (thread_index() + 1) * step - 1] <= index);
  }
  return bin;
}

// The items of a run that share their pack with another run, or lie in the array's head or tail.
template <class T>
__device__ void write_partial_packs(T* end, std::int64_t count, int bin) {
  T* item = end - count;
  const auto key = static_cast<T>(lowest_key<T> + bin);
  for (; item < end && !is_pack_aligned(item); ++item) {
    *item = key;
  }
  for (item = end - (end - item) % Pack<T>::size; item < end; ++item) {
    *item = key;
  }
}

// Those of the packs from `begin` to `end` that lie within one run. No run before `bin` reaches
// them, and that of `last_bin` reaches their end.
template <class T>
__device__ void write_whole_packs(T* out, const PackedRange<T>& range, const std::int64_t* ends,
                                  std::int64_t begin, std::int64_t end, int bin, int last_bin) {
  for (std::int64_t pack = begin + thread_index(); pack < end; pack += block_size()) {
    const std::int64_t first = range.first_item_of(pack);
    bin = bin_at(ends, first, bin, last_bin);
    if (bin == last_bin || ends[bin] >= first + Pack<T>::size) {
      store_pack(out + first, Pack<T>::filled(lowest_key<T> + bin));
    }
  }
}

// A block takes `depth` packs for each of its threads. The first threads of the grid also take the
// ends of a run each, and clear its count for the next call.
template <class T>
__global__ void __launch_bounds__(write_threads)
    write_kernel(T* out, PackedRange<T> range, int depth, Scratch* scratch) {
  const std::int64_t* const ends = scratch->key_ends;
  if (blockIdx.x < bins<T> / write_threads) {
    const int bin = static_cast<int>(blockIdx.x) * write_threads + thread_index();
    write_partial_packs(out + ends[bin], scratch->key_counts[bin], bin);
    scratch->key_counts[bin] = 0;
  }
  const int block_packs = depth * write_threads;
  const std::int64_t begin = std::int64_t{block_packs} * blockIdx.x;
  const std::int64_t end = std::min(begin + block_packs, range.packs);
  if (begin < end) {
    const int bin = bin_at_by_block<T>(ends, range.first_item_of(begin));
    const int last_bin = bin_at_by_block<T>(ends, range.first_item_of(end) - 1);
    write_whole_packs(out, range, ends, begin, end, bin, last_bin);
  }
}

template <class T>
__global__ void __launch_bounds__(count_threads, 1)
    one_block_kernel(const T* in, PackedRange<T> in_range, T* out, PackedRange<T> out_range) {
  static_assert(bins<T> <= count_threads);
  __shared__ std::int64_t ends[bins<T>];
  int count = 0;
  histogram(in, in_range, 0, bins<T>, [&](int, Word total) { count = static_cast<int>(total); });
  const int end = block_exclusive_scan<Sum<int>, count_threads>(count).prefix + count;
  if (const int bin = thread_index(); bin < bins<T>) {
    ends[bin] = end;
    write_partial_packs(out + end, count, bin);
  }
  __syncthreads();
  write_whole_packs(out, out_range, ends, 0, out_range.packs, 0, bins<T> - 1);
}

// More rows read more, and more columns have more counters to add up. This balances the two.
template <class T>
int count_rows(std::int64_t n) {
  if constexpr (sizeof(T) == 1) {
    return 1;
  } else {
    const std::size_t fitting = gpu::limits().shared_bytes_per_block / sizeof(unsigned);
    auto rows = static_cast<int>(divide_up<std::size_t>(bins<T>, std::bit_floor(fitting)));
    while (rows < 32 && n * rows * rows < 1 << 26) {
      rows *= 2;
    }
    return rows;
  }
}

template <class T>
void count_keys(const T* in, std::int64_t n, Scratch* scratch, Stream stream) {
  const PackedRange<T> range(in, n);
  const int rows = count_rows<T>(n);
  const std::int64_t resident = gpu::limits().multiprocessors * (sizeof(T) == 1 ? 2 : 1) / rows;
  const auto chunks = divide_up(range.packs, std::int64_t{count_threads} * loads_in_flight);
  const std::int64_t without_overflow = 1 + (n >> 31);
  const auto columns =
      static_cast<unsigned>(std::max(std::min(chunks, resident), without_overflow));
  const int row_bins = bins<T> / rows;
  const std::size_t shared_bytes = sizeof(unsigned) * row_bins * counter_copies<T>;
  gpu::allow_shared_bytes(count_kernel<T>, shared_bytes);
  gpu::launch(count_kernel<T>, {dim3(columns, rows), count_threads, shared_bytes, stream}, in,
              range, row_bins, scratch);
  gpu::check_launch("launching a count of keys");
}

template <class T>
void write_keys(T* out, std::int64_t n, Scratch* scratch, Stream stream) {
  const PackedRange<T> range(out, n);
  const auto rounds = divide_up<std::int64_t>(range.packs, write_threads);
  const std::int64_t resident = std::int64_t{8} * gpu::limits().multiprocessors;
  const auto depth =
      static_cast<int>(std::min<std::int64_t>(1 + rounds / resident, max_write_depth));
  const auto blocks = static_cast<unsigned>(
      std::max<std::int64_t>(divide_up<std::int64_t>(rounds, depth), bins<T> / write_threads));
  gpu::launch(write_kernel<T>, {blocks, write_threads, 0, stream}, out, range, depth, scratch);
  gpu::check_launch("launching the writing of sorted keys");
}

}  // namespace

template <class T>
void sort(const T* in, T* out, std::int64_t n, void* scratch, Stream stream) {
  if constexpr (sizeof(T) == 1) {
    if (n <= max_keys_for_one_block) {
      gpu::launch(one_block_kernel<T>,
                  {1, count_threads, sizeof(unsigned) * bins<T> * counter_copies<T>, stream}, in,
                  PackedRange<T>(in, n), out, PackedRange<T>(out, n));
      gpu::check_launch("launching a sort of few keys");
      return;
    }
  }
  auto* const layout = static_cast<Scratch*>(scratch);
  count_keys(in, n, layout, stream);
  inclusive_scan<std::int64_t>(layout->key_counts, layout->key_ends, bins<T>, Operator::sum,
                               scratch, stream);
  write_keys(out, n, layout, stream);
}

template void sort(const std::int8_t*, std::int8_t*, std::int64_t, void*, Stream);
template void sort(const std::int16_t*, std::int16_t*, std::int64_t, void*, Stream);

}  // namespace gpubench::primitives
