// sort and sort_by_key for keys of 32 and 64 bits, by one of two methods.
//
// Evenly spread keys are sorted by buckets. Their range is divided into buckets of about 4096 keys,
// passes sort by the bucket's number, and a block then sorts each bucket in shared memory. Up to
// 2^28 keys that is a read and three copies, whatever their width.
//
// Other keys get a pass for each digit in which they differ, from the lowest up: a read and at most
// 4 or 8 copies.
//
// The GPU chooses, so that the host need not wait. The launches of both methods are thus always
// queued, and those that are not needed end at once.
#include "kernels/primitives/plans.hpp"
#include "kernels/primitives/primitives.hpp"
#include "kernels/primitives/sort_finish.hpp"

namespace gpubench::primitives {
namespace {

// Short inputs get smaller buckets, so that more multiprocessors have one.
unsigned bucket_count(std::int64_t n) {
  constexpr std::int64_t small_bucket_size = mean_bucket_size / 8;
  const std::int64_t small_buckets = std::min<std::int64_t>(n / small_bucket_size, radix);
  const auto full_buckets = divide_up<std::int64_t>(n, mean_bucket_size);
  return n <= bucket_capacity ? 1 : static_cast<unsigned>(std::max(small_buckets, full_buckets));
}

// All but the caller's arrays and their type.
template <class Bits, bool HasValues>
SortJob<Bits> lay_out_sort(std::int64_t n, WorkspaceLayout& layout) {
  SortJob<Bits> job{};
  job.n = n;
  job.buckets = bucket_count(n);
  const auto bucket_bits = static_cast<int>(std::bit_width(job.buckets - 1));
  job.bucket_digits = divide_up(bucket_bits, digit_bits);
  job.bucket_digit_bits = divide_up(bucket_bits, std::max(job.bucket_digits, 1));
  job.plan = layout.take<SortPlan<Bits>>(1);
  job.spare = {layout.take<Bits>(n), HasValues ? layout.take<Bits>(n) : nullptr};
  job.slots = {n, SortTile<Bits, HasValues>::smallest().capacity(), layout};
  job.bucket_starts = layout.take<std::int64_t>(job.buckets + 1);
  job.deferred = layout.take<unsigned>(job.buckets);
  return job;
}

template <class Bits, bool HasValues>
std::size_t radix_sort_bytes(std::int64_t n) {
  WorkspaceLayout layout;
  lay_out_sort<Bits, HasValues>(n, layout);
  return layout.bytes();
}

template <class Bits, bool HasValues>
void launch_passes(SortJob<Bits> job, Stream stream) {
  const auto tile = SortTile<Bits, HasValues>::for_items(job.n);
  job.slots = job.slots.for_tiles(job.n, tile.capacity());
  job.prefetch_distance = prefetch_distance(sizeof(Bits) * tile.capacity());
  const PackedRange<Bits> range(job.in.keys, job.n);
  const auto chunks = divide_up(range.packs, std::int64_t{digit_count_threads} * loads_in_flight);
  const std::int64_t resident = std::int64_t{4} * gpu::limits().multiprocessors;
  const std::int64_t without_overflow = 1 + (job.n >> 31);
  const auto blocks = static_cast<unsigned>(std::max(std::min(chunks, resident), without_overflow));
  gpu::launch_early(count_digits_kernel<Bits>,
                    {blocks, digit_count_threads, sizeof(unsigned[radix]) * job.key_digits, stream},
                    job, range);
  for (int pass = 0; pass < job.key_digits; ++pass) {
    launch_pass(sort_pass_kernel<Bits, HasValues>, tile, job.slots, stream, job, pass);
  }
}

template <class Bits, bool HasValues>
void launch_finish(const SortJob<Bits>& job, Stream stream) {
  gpu::launch_early(find_buckets_kernel<Bits>,
                    {job.buckets / bucket_search_threads + 1, bucket_search_threads, 0, stream},
                    job);
  constexpr std::size_t bucket_bytes = sizeof(BucketSortOf<Bits, HasValues>);
  gpu::allow_shared_bytes(sort_buckets_kernel<Bits, HasValues>, bucket_bytes);
  gpu::launch_early(sort_buckets_kernel<Bits, HasValues>,
                    {job.buckets, bucket_threads, bucket_bytes, stream}, job);
  const std::size_t tile_bytes = SortTile<Bits, HasValues>::smallest().shared_bytes();
  const unsigned blocks =
      std::min<unsigned>(job.buckets, resident_radix_blocks * gpu::limits().multiprocessors);
  gpu::allow_shared_bytes(sort_deferred_kernel<Bits, HasValues>, tile_bytes);
  gpu::launch_early(sort_deferred_kernel<Bits, HasValues>,
                    {blocks, radix_threads, tile_bytes, stream}, job);
}

template <class Bits, bool HasValues>
void radix_sort(KeyType<Bits> type, KeysAndValues<const Bits> in, KeysAndValues<Bits> out,
                std::int64_t n, Workspace workspace, Stream stream) {
  WorkspaceLayout layout(workspace);
  SortJob<Bits> job = lay_out_sort<Bits, HasValues>(n, layout);
  if (n == 0) {
    return;
  }
  job.type = type;
  job.in = in;
  job.out = out;
  gpu::launch(choose_method_kernel<Bits>, {1, sample_threads, sizeof(SampleTests), stream}, job);
  gpu::check_launch("launching the sampling of keys");
  if (job.buckets > 1) {
    launch_passes<Bits, HasValues>(job, stream);
  }
  launch_finish<Bits, HasValues>(job, stream);
}

}  // namespace

template <class T>
std::size_t sort_workspace_bytes(std::int64_t n) {
  return radix_sort_bytes<BitsOf<T>, false>(n);
}

template <class T>
std::size_t sort_by_key_workspace_bytes(std::int64_t n) {
  return radix_sort_bytes<BitsOf<T>, true>(n);
}

template <class T>
void sort(const T* in, T* out, std::int64_t n, Workspace workspace, Stream stream) {
  using Bits = BitsOf<T>;
  radix_sort<Bits, false>(KeyType<Bits>::template of<T>(false),
                          {reinterpret_cast<const Bits*>(in), nullptr},
                          {reinterpret_cast<Bits*>(out), nullptr}, n, workspace, stream);
}

template <class T>
void sort_by_key(const T* keys, const T* values, T* out_keys, T* out_values, std::int64_t n,
                 Workspace workspace, Stream stream) {
  using Bits = BitsOf<T>;
  radix_sort<Bits, true>(
      KeyType<Bits>::template of<T>(true),
      {reinterpret_cast<const Bits*>(keys), reinterpret_cast<const Bits*>(values)},
      {reinterpret_cast<Bits*>(out_keys), reinterpret_cast<Bits*>(out_values)}, n, workspace,
      stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                               \
  template std::size_t sort_workspace_bytes<T>(std::int64_t);        \
  template std::size_t sort_by_key_workspace_bytes<T>(std::int64_t); \
  template void sort(const T*, T*, std::int64_t, Workspace, Stream); \
  template void sort_by_key(const T*, const T*, T*, T*, std::int64_t, Workspace, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_PRIMITIVES_FOR_EACH_WIDE_TYPE(INSTANTIATE)
INSTANTIATE(std::uint32_t)
INSTANTIATE(std::uint64_t)
INSTANTIATE(double)
#undef INSTANTIATE

}  // namespace gpubench::primitives
