// A shuffle that reads and writes in runs, where a gather would miss the cache for every item.
//
// Each item is sent to a random bucket, and each bucket is then shuffled in shared memory, which
// makes every order equally likely (Rao, 1961; Sandelius, 1962). The buckets are made by radix
// passes whose digits are random numbers of the items' positions, so their sizes can be counted
// without reading anything. Up to 2^28 items that is three copies.
#include <bit>

#include "kernels/primitives/bucket_shuffle.hpp"
#include "kernels/primitives/bucket_sort.hpp"
#include "kernels/primitives/digit_lookback.hpp"

namespace gpubench::primitives {
namespace {

constexpr int max_shuffle_passes = 3;

// A pass sends the items of bucket b that draw the digit d to bucket d * buckets_before + b.
struct ShufflePass {
  RandomBits random;
  int bits;
  unsigned buckets_before;
  const Word* ends_before;  // null before the first pass, when there is one bucket
  Word* ends;               // zero at first
  DigitCounts* digits;      // likewise

  __device__ unsigned digit_at(std::int64_t position) const {
    return static_cast<unsigned>(random(position) >> 32) >> (32 - bits);
  }
};

struct Span {
  std::int64_t first;
  std::int64_t end;
};

__device__ Span span_of(unsigned bucket, const Word* ends, std::int64_t n) {
  return {bucket == 0 ? 0 : static_cast<std::int64_t>(ends[bucket - 1]),
          ends == nullptr ? n : static_cast<std::int64_t>(ends[bucket])};
}

// Leaves the buckets' sizes in `ends`. A column of the grid shares one of the earlier buckets.
__global__ void __launch_bounds__(radix) count_draws_kernel(ShufflePass pass, std::int64_t n) {
  __shared__ unsigned counters[radix];
  counters[thread_index()] = 0;
  __syncthreads();
  gpu::let_next_kernel_begin();
  const Span bucket = span_of(blockIdx.x, pass.ends_before, n);
#pragma unroll 4
  for (std::int64_t i = bucket.first + std::int64_t{radix} * blockIdx.y + thread_index();
       i < bucket.end; i += std::int64_t{radix} * gridDim.y) {
    atomicAdd(&counters[pass.digit_at(i)], 1U);
  }
  __syncthreads();
  if (const Word count = counters[thread_index()]; count > 0) {
    atomicAdd(&pass.ends[threadIdx.x * pass.buckets_before + blockIdx.x], count);
    atomicAdd(&pass.digits->counts[thread_index()], count);
  }
}

// Turns those sizes into ends. A block has the buckets of one digit.
__global__ void __launch_bounds__(radix) add_up_buckets_kernel(ShufflePass pass) {
  gpu::wait_for_previous_kernel();
  gpu::let_next_kernel_begin();
  const auto scan = block_exclusive_scan<Sum<Word>, radix>;
  Word earlier = scan(threadIdx.x < blockIdx.x ? pass.digits->counts[threadIdx.x] : 0).aggregate;
  Word* const ends = pass.ends + std::size_t{blockIdx.x} * pass.buckets_before;
  for (unsigned i = threadIdx.x; i - threadIdx.x < pass.buckets_before; i += radix) {
    const Word size = i < pass.buckets_before ? ends[i] : 0;
    __syncthreads();
    const auto sums = scan(size);
    if (i < pass.buckets_before) {
      ends[i] = earlier + sums.prefix + size;
    }
    earlier += sums.aggregate;
  }
}

// Keeps the order within each digit, so that a seed always gives the same result.
template <class Bits>
__global__ void __launch_bounds__(radix_threads, gpu::resident_blocks(resident_radix_blocks))
    shuffle_pass_kernel(RadixTile<Bits> tile, ShufflePass pass, int number, DigitSlots slots,
                        const Bits* from, Bits* to, std::int64_t n) {
  gpu::wait_for_previous_kernel();
  gpu::let_next_kernel_begin();
  DigitLookback lookback(slots, pass.digits, number);
  const std::int64_t first = std::int64_t{lookback.tile()} * tile.capacity();
  const auto count = static_cast<int>(std::min<std::int64_t>(n - first, tile.capacity()));
  prefetch_tile(from, n, first, tile.capacity());
  const std::int64_t own = first + tile.first_item();
  const auto digits =
      tile.count_digits([&](int row) { return pass.digit_at(own + tile.row_offset(row)); });
  tile.arrange(digits, count, true, lookback, [&](int row, unsigned position) {
    if (tile.has_item(row, count)) {
      copy_to_shared(&tile.staged()[position], from + own + tile.row_offset(row));
    }
  });
  tile.write({to});
}

struct RandomOrder {
  __device__ static unsigned compared(unsigned key) { return key; }
  __device__ static unsigned fraction(unsigned key) { return key; }
};

// A block sorts its bucket by random keys. Fewer than one bucket in 10^14 is too large for that,
// and is shuffled in parts.
template <class Bits>
__global__ void __launch_bounds__(bucket_threads, gpu::resident_blocks(4))
    shuffle_buckets_kernel(RandomBits random, const Word* ends, const Bits* from, Bits* to,
                           std::int64_t n) {
  gpu::wait_for_previous_kernel();
  auto& sort = *gpu::dynamic_shared_memory<BucketSort<unsigned, Bits>>();
  const Span bucket = span_of(blockIdx.x, ends, n);
  for (std::int64_t first = bucket.first; first < bucket.end; first += bucket_capacity) {
    const auto count =
        static_cast<int>(std::min<std::int64_t>(bucket.end - first, +bucket_capacity));
    if (thread_index() == 0) {
      prefetch_items(from + first, count);
    }
    unsigned keys[bucket_rows];
    for_each_bucket_item(count, [&](int row, int item) {
      keys[row] = static_cast<unsigned>(random(first + item) >> 32);
    });
    sort.move_to_bins(keys, count, RandomOrder{}, bucket_capacity);
    sort.write_pairs(count, RandomOrder{}, [](unsigned, unsigned) {}, from + first, to + first);
  }
}

template <class Bits>
struct ShuffleJob {
  int pass_count;
  ShufflePass passes[max_shuffle_passes] = {};
  unsigned buckets = 1;
  const Word* ends = nullptr;
  DigitSlots slots;
  std::size_t zeroed_bytes;  // at the start of the workspace
  Bits* spare;

  ShuffleJob(std::int64_t n, RandomBits seeds, WorkspaceLayout& layout) {
    const auto last_bucket =
        static_cast<std::uint64_t>(n <= bucket_capacity ? 0 : (n - 1) / mean_bucket_size);
    const auto bits = static_cast<int>(std::bit_width(last_bucket));
    pass_count = divide_up(bits, digit_bits);
    if (pass_count > max_shuffle_passes) {
      throw std::invalid_argument("a shuffle takes at most 2^36 items");
    }
    for (int number = 0; number < pass_count; ++number) {
      ShufflePass& pass = passes[number];
      pass = {{seeds(number)}, (bits + number) / pass_count, buckets, ends, nullptr, nullptr};
      buckets <<= pass.bits;
      ends = pass.ends = layout.take<Word>(buckets);
      pass.digits = layout.take<DigitCounts>(1);
    }
    slots = {n, RadixTile<Bits>::smallest().capacity(), layout};
    zeroed_bytes = layout.bytes();
    spare = layout.take<Bits>(n);
  }
};

template <class Bits>
void launch_shuffle_pass(const ShuffleJob<Bits>& job, int number, const Bits* from, Bits* to,
                         std::int64_t n, Stream stream) {
  const ShufflePass& pass = job.passes[number];
  const auto blocks = std::min<std::int64_t>(n / mean_bucket_size,
                                             std::int64_t{16} * gpu::limits().multiprocessors);
  const auto rows = static_cast<unsigned>(divide_up<std::int64_t>(blocks, pass.buckets_before));
  gpu::launch(count_draws_kernel, {dim3(pass.buckets_before, rows), radix, 0, stream}, pass, n);
  gpu::check_launch("launching the counting of a shuffle's buckets");
  gpu::launch_early(add_up_buckets_kernel, {1U << pass.bits, radix, 0, stream}, pass);
  const auto tile = RadixTile<Bits>::for_items(n);
  const DigitSlots slots = job.slots.for_tiles(n, tile.capacity());
  launch_pass(shuffle_pass_kernel<Bits>, tile, slots, stream, pass, number, slots, from, to, n);
}

}  // namespace

template <class Bits>
std::size_t bucket_shuffle_bytes(std::int64_t n) {
  WorkspaceLayout layout;
  const ShuffleJob<Bits> measured(n, {}, layout);
  return layout.bytes();
}

template <class Bits>
void bucket_shuffle(const Bits* from, Bits* out, std::int64_t n, RandomBits seeds,
                    Workspace workspace, Stream stream) {
  WorkspaceLayout layout(workspace);
  const ShuffleJob<Bits> job(n, seeds, layout);
  if (job.pass_count > 0) {
    gpu::check(GPUBENCH_API(MemsetAsync)(workspace.data, 0, job.zeroed_bytes, stream),
               "clearing a shuffle's counts");
  }
  for (int number = 0; number < job.pass_count; ++number) {
    Bits* const to = number % 2 == 0 ? job.spare : out;
    launch_shuffle_pass(job, number, from, to, n, stream);
    from = to;
  }
  constexpr std::size_t shared_bytes = sizeof(BucketSort<unsigned, Bits>);
  gpu::allow_shared_bytes(shuffle_buckets_kernel<Bits>, shared_bytes);
  const gpu::Launch over_buckets{job.buckets, bucket_threads, shared_bytes, stream};
  const RandomBits random{seeds(max_shuffle_passes)};
  if (job.pass_count > 0) {
    gpu::launch_early(shuffle_buckets_kernel<Bits>, over_buckets, random, job.ends, from, out, n);
    return;
  }
  gpu::launch(shuffle_buckets_kernel<Bits>, over_buckets, random, job.ends, from, out, n);
  gpu::check_launch("launching the shuffling of a short input");
}

template std::size_t bucket_shuffle_bytes<std::uint32_t>(std::int64_t);
template std::size_t bucket_shuffle_bytes<std::uint64_t>(std::int64_t);
template void bucket_shuffle(const std::uint32_t*, std::uint32_t*, std::int64_t, RandomBits,
                             Workspace, Stream);
template void bucket_shuffle(const std::uint64_t*, std::uint64_t*, std::int64_t, RandomBits,
                             Workspace, Stream);

}  // namespace gpubench::primitives
