// Items that fit in the cache are gathered through a random bijection of their positions, which is
// also Thrust's method (Mitchell et al., 2021). The others go to bucket_shuffle().
#include <bit>

#include <gpubench/detail/integers.hpp>

#include "kernels/primitives/bucket_shuffle.hpp"
#include "kernels/primitives/bucket_sort.hpp"
#include "kernels/primitives/workspace_layout.hpp"

namespace gpubench::primitives {
namespace {

constexpr int gather_threads = 256;

// The same on every GPU, since it decides which order a seed gives.
constexpr std::int64_t max_gathered_items = 1 << 22;

// A Feistel network. It reads a position as a row and a column of a table that is about square, and
// shifts each in turn by a hash of the other.
class RandomBijection {
 public:
  RandomBijection(unsigned n, RandomBits seeds)
      : n_(n),
        column_bits_(static_cast<int>(std::bit_width(n)) / 2),
        rows_(divide_up(n, 1U << column_bits_)) {
    for (int round = 0; round < rounds; ++round) {
      keys_[round] = static_cast<unsigned>(seeds(round));
    }
  }

  __device__ unsigned operator()(unsigned position) const {
    const unsigned columns = 1U << column_bits_;
    unsigned row = position >> column_bits_;
    unsigned column = position & (columns - 1);
    do {  // again if it ends past n, in the last row
#pragma unroll
      for (int round = 0; round < rounds; round += 2) {
        row = shifted(row, rows_, column + keys_[round]);
        column = shifted(column, columns, row + keys_[round + 1]);
      }
    } while (row * columns + column >= n_);
    return row * columns + column;
  }

 private:
  static constexpr int rounds = 16;

  // (index + a hash of `source`) modulo `size`
  __device__ static unsigned shifted(unsigned index, unsigned size, unsigned source) {
    const unsigned mixed = source * 0x9e3779b1U;
    const unsigned sum = index + __umulhi((mixed ^ mixed >> 15) * 0x85ebca6bU, size);
    return std::min(sum, sum - size);
  }

  unsigned n_;
  int column_bits_;
  unsigned rows_;
  unsigned keys_[rounds];
};

template <class Bits>
__global__ void __launch_bounds__(gather_threads)
    gather_kernel(RandomBijection source_of, const Bits* from, Bits* to, unsigned n) {
  if (const unsigned i = blockIdx.x * gather_threads + threadIdx.x; i < n) {
    to[i] = from[source_of(i)];
  }
}

template <class Bits>
void shuffle_bits(const Bits* from, Bits* out, std::int64_t n, RandomBits seeds,
                  Workspace workspace, Stream stream) {
  // A bijection has too few keys for the orders of a short input to be equally likely.
  if (n <= bucket_capacity || n > max_gathered_items) {
    bucket_shuffle(from, out, n, seeds, workspace, stream);
    return;
  }
  // All of it, so that a caller learns of one that is too small at any length.
  auto* const copy = reinterpret_cast<Bits*>(WorkspaceLayout(workspace).take<char>(
      static_cast<std::int64_t>(bucket_shuffle_bytes<Bits>(n))));
  if (from == out) {
    gpu::check(GPUBENCH_API(MemcpyAsync)(copy, from, n * sizeof(Bits), GPUBENCH_API(MemcpyDefault),
                                         stream),
               "copying a shuffle's items");
    from = copy;
  }
  const auto count = static_cast<unsigned>(n);
  gpu::launch(gather_kernel<Bits>,
              {divide_up<unsigned>(count, gather_threads), gather_threads, 0, stream},
              RandomBijection(count, seeds), from, out, count);
  gpu::check_launch("launching a shuffle");
}

}  // namespace

template <class T>
std::size_t shuffle_workspace_bytes(std::int64_t n) {
  return bucket_shuffle_bytes<BitsOf<T>>(n);
}

template <class T>
void shuffle(const T* in, T* out, std::int64_t n, std::uint64_t seed, Workspace workspace,
             Stream stream) {
  shuffle_bits(reinterpret_cast<const BitsOf<T>*>(in), reinterpret_cast<BitsOf<T>*>(out), n, {seed},
               workspace, stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                           \
  template std::size_t shuffle_workspace_bytes<T>(std::int64_t); \
  template void shuffle(const T*, T*, std::int64_t, std::uint64_t, Workspace, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_PRIMITIVES_FOR_EACH_WIDE_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::primitives
