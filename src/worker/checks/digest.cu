#include <cstring>

#include <gpubench/generators.hpp>
#include <gpubench/parallel.hpp>

#include "src/worker/checks/digest.hpp"

#if defined(GPUBENCH_COMPILES_KERNELS)
#include "kernels/common/block_reduce.hpp"
#endif

namespace gpubench {
namespace {

struct alignas(16) WordPair {
  std::uint64_t low;
  std::uint64_t high;
};

// The hash of the i-th aligned 16 bytes that a range touches. It depends on i, so that a sum of
// these sees a change of order.
struct HashedPair {
  const unsigned char* aligned;
  std::int64_t begin;  // of the range, in bytes from `aligned`
  std::int64_t end;
  std::uint64_t salt;

  GPUBENCH_HOST_DEVICE std::int64_t count() const { return (end + 15) / 16; }

  GPUBENCH_HOST_DEVICE WordPair load(std::int64_t i) const {
    WordPair pair{0, 0};
    if (16 * i >= begin && 16 * i + 16 <= end) {
      memcpy(&pair, __builtin_assume_aligned(aligned + 16 * i, 16), sizeof pair);
      return pair;
    }
    for (std::int64_t byte = 16 * i; byte < 16 * i + 16 && byte < end; ++byte) {
      pair.high = pair.high << 8 | pair.low >> 56;
      pair.low = pair.low << 8 | (byte >= begin ? aligned[byte] : 0U);
    }
    return pair;
  }

  GPUBENCH_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    const auto mixed = [](std::uint64_t z) {
      z *= 0xd6e8feb86659fd93U;
      return z ^ (z >> 32);
    };
    const WordPair pair = load(i);
    const std::uint64_t place = salt + static_cast<std::uint64_t>(i) * 0x9e3779b97f4a7c15U;
    return mixed(mixed(mixed(mixed(pair.low ^ place)) + pair.high));
  }
};

#if defined(GPUBENCH_COMPILES_KERNELS)
constexpr int digest_threads = 512;

__global__ void __launch_bounds__(digest_threads)
    digest_kernel(HashedPair hash, std::uint64_t* total) {
  const std::int64_t stride = std::int64_t{gridDim.x} * digest_threads;
  std::uint64_t sum = 0;
  for (auto i = std::int64_t{blockIdx.x} * digest_threads + threadIdx.x; i < hash.count();
       i += stride) {
    sum += hash(i);
  }
  sum = kernels::block_reduce<kernels::Sum<std::uint64_t>>(sum);
  if (threadIdx.x == 0) {
    atomicAdd(reinterpret_cast<unsigned long long*>(total), static_cast<unsigned long long>(sum));
  }
}
#endif

void add_digest(Place place, HashedPair hash, std::uint64_t* total) {
  if (place.on_host) {
    *total += fold(place, hash.count(), std::uint64_t{0}, hash, Sum{});
    return;
  }
#if defined(GPUBENCH_COMPILES_KERNELS)
  const auto blocks = std::min<std::int64_t>(hash.count() / digest_threads + 1, 8192);
  digest_kernel<<<blocks, digest_threads, 0, place.stream>>>(hash, total);
  gpu::check_launch("launching a digest");
#endif
}

}  // namespace

Digester::Digester(Place place) : place_(place), total_(place, 1) {
  set_bytes(place, total_.buffer().data(), 0, sizeof last_total_);
}

std::uint64_t Digester::operator()(const std::vector<ByteRange>& ranges) {
  std::int64_t number = 0;
  for (const auto& [data, bytes] : ranges) {
    const auto skipped = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(data) % 16);
    add_digest(place_,
               {static_cast<const unsigned char*>(data) - skipped, skipped, skipped + bytes,
                RandomBits{0}(number++)},
               total_.buffer().data());
  }
  const std::uint64_t before = last_total_;
  copy_and_wait(place_, &last_total_, total_.buffer().data(), sizeof last_total_);
  return last_total_ - before;
}

}  // namespace gpubench
