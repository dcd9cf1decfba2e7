#include <gpubench/generators.hpp>
#include <gpubench/parallel.hpp>

#include "src/worker/case/digest.hpp"

namespace gpubench {
namespace {

// Mixed with its place, so that a sum of these sees a change of order.
struct MixedWord {
  const void* data;
  std::int64_t bytes;

  GPUBENCH_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    std::uint64_t word = 0;
    if (8 * i + 8 <= bytes) {
      word = static_cast<const std::uint64_t*>(data)[i];
    } else {
      for (std::int64_t byte = 8 * i; byte < bytes; ++byte) {
        word = word << 8 | static_cast<const std::uint8_t*>(data)[byte];
      }
    }
    return RandomBits{word}(i);
  }
};

}  // namespace

std::uint64_t digest_of(Place place, const detail::BufferView& buffer) {
  const std::int64_t bytes = buffer.bytes();
  return fold(place, (bytes + 7) / 8, std::uint64_t{0}, MixedWord{buffer.data, bytes}, Sum{});
}

}  // namespace gpubench
