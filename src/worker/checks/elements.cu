#include <gpubench/parallel.hpp>

#include "src/worker/checks/elements.hpp"

namespace gpubench {
namespace {

// Reads the bits alone. A real is NaN if, without its sign, it lies above infinity.
template <class Word>
struct CountOfReal {
  const Word* words;
  Word infinity;

  GPUBENCH_HOST_DEVICE ElementCounts operator()(std::int64_t i) const {
    constexpr auto ones = static_cast<Word>(~Word{0});
    const Word word = words[i];
    const auto magnitude = static_cast<Word>(word & (ones >> 1));
    return {word == ones ? 1 : 0, magnitude == 0 ? 1 : 0,
            word != ones && magnitude > infinity ? 1 : 0};
  }
};

struct CountOfOther {
  const unsigned char* bytes;
  std::int64_t width;

  GPUBENCH_HOST_DEVICE ElementCounts operator()(std::int64_t i) const {
    unsigned all = 0xff;
    unsigned any = 0;
    for (std::int64_t byte = i * width; byte < (i + 1) * width; ++byte) {
      all &= bytes[byte];
      any |= bytes[byte];
    }
    return {all == 0xff ? 1 : 0, any == 0 ? 1 : 0, 0};
  }
};

struct AddCounts {
  GPUBENCH_HOST_DEVICE ElementCounts operator()(ElementCounts a, ElementCounts b) const {
    return {a.poisoned + b.poisoned, a.zero + b.zero, a.nan + b.nan};
  }
};

template <class Word>
ElementCounts count_reals(Place place, const BufferView& buffer, Word infinity) {
  return fold(place, buffer.size, ElementCounts{},
              CountOfReal<Word>{static_cast<const Word*>(buffer.data), infinity}, AddCounts{});
}

struct OffsetIfDifferent {
  const unsigned char* a;
  const unsigned char* b;
  std::int64_t otherwise;

  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t i) const {
    return a[i] != b[i] ? i : otherwise;
  }
};

struct IndexIfFilled {
  const unsigned char* bytes;
  std::int64_t width;
  unsigned char byte;
  std::int64_t otherwise;

  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t i) const {
    for (std::int64_t offset = i * width; offset < (i + 1) * width; ++offset) {
      if (bytes[offset] != byte) {
        return otherwise;
      }
    }
    return i;
  }
};

struct LowerOffset {
  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t a, std::int64_t b) const {
    return a < b ? a : b;
  }
};

}  // namespace

ElementCounts count_elements(Place place, const BufferView& buffer) {
  switch (buffer.type) {
    case ElementType::f16:
      return count_reals<std::uint16_t>(place, buffer, 0x7c00);
    case ElementType::bf16:
      return count_reals<std::uint16_t>(place, buffer, 0x7f80);
    case ElementType::f32:
      return count_reals<std::uint32_t>(place, buffer, 0x7f800000);
    case ElementType::f64:
      return count_reals<std::uint64_t>(place, buffer, 0x7ff0000000000000);
    default:
      return fold(place, buffer.size, ElementCounts{},
                  CountOfOther{static_cast<const unsigned char*>(buffer.data),
                               static_cast<std::int64_t>(buffer.element_bytes)},
                  AddCounts{});
  }
}

std::optional<std::int64_t> first_filled_with(Place place, const BufferView& buffer,
                                              unsigned char byte) {
  const std::int64_t index =
      fold(place, buffer.size, buffer.size,
           IndexIfFilled{static_cast<const unsigned char*>(buffer.data),
                         static_cast<std::int64_t>(buffer.element_bytes), byte, buffer.size},
           LowerOffset{});
  return index == buffer.size ? std::nullopt : std::optional(index);
}

std::optional<std::int64_t> first_difference(Place place, const BufferView& buffer,
                                             const void* other) {
  const std::int64_t end = buffer.bytes();
  const std::int64_t offset = fold(place, end, end,
                                   OffsetIfDifferent{static_cast<const unsigned char*>(buffer.data),
                                                     static_cast<const unsigned char*>(other), end},
                                   LowerOffset{});
  if (offset == end) {
    return std::nullopt;
  }
  return offset / static_cast<std::int64_t>(buffer.element_bytes);
}

}  // namespace gpubench
