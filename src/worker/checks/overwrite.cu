#include <array>

#include <gpubench/generators.hpp>
#include <gpubench/parallel.hpp>

#include "src/worker/checks/overwrite.hpp"

namespace gpubench {
namespace {

Buffer<unsigned char> bytes_in(ByteRange range) {
  return {static_cast<unsigned char*>(range.data), range.bytes};
}

struct HalfwordByte {
  std::uint16_t halfword;
  std::int64_t offset;

  GPUBENCH_HOST_DEVICE unsigned char operator()(std::int64_t i) const {
    return static_cast<unsigned char>(halfword >> ((i + offset) % 2 * 8));
  }
};

struct SetSparseByte {
  static constexpr std::int64_t spacing = 64 << 10;
  static constexpr std::int64_t length = 16;

  Buffer<unsigned char> bytes;
  unsigned char value;
  RandomBits bits;

  GPUBENCH_HOST_DEVICE void operator()(std::int64_t i) const {
    const std::int64_t stretch = i / length;
    const auto offset = static_cast<std::int64_t>(bits(stretch) % (spacing / length)) * length;
    if (const std::int64_t at = stretch * spacing + offset + i % length; at < bytes.size()) {
      bytes[at] = value;
    }
  }
};

struct LowestByteSet {
  std::int64_t element_bytes;

  GPUBENCH_HOST_DEVICE unsigned char operator()(std::int64_t i) const {
    return i % element_bytes == 0 ? 1 : 0;
  }
};

// Element i becomes element i / stretch, copied in words.
template <class Word>
struct StretchedWord {
  const Word* original;
  std::uint32_t words_per_element;
  std::uint32_t stretch;

  GPUBENCH_HOST_DEVICE Word operator()(std::int64_t i) const {
    const auto word = static_cast<std::uint32_t>(i);
    return original[word / words_per_element / stretch * words_per_element +
                    word % words_per_element];
  }
};

// Also moves halfway to the first element, or a sum of many would hardly change; and shrinks by a
// sixteenth, or a constant would not change at all.
template <class Real>
struct StretchedReal {
  const Real* original;
  std::uint32_t stretch;

  GPUBENCH_HOST_DEVICE double operator()(std::int64_t i) const {
    const Real value = original[static_cast<std::uint32_t>(i) / stretch];
    return (convert<double>(value) / 2 + convert<double>(original[0]) / 2) * 0.9375;
  }
};

template <class Word>
void stretch_words(Place place, const BufferView& buffer, const void* original,
                   std::uint32_t stretch) {
  const auto words = static_cast<std::uint32_t>(buffer.element_bytes / sizeof(Word));
  fill(place, Buffer<Word>(static_cast<Word*>(buffer.data), buffer.size * words),
       StretchedWord<Word>{static_cast<const Word*>(original), words, stretch});
}

template <class Real>
void stretch_reals(Place place, const BufferView& buffer, const void* original,
                   std::uint32_t stretch) {
  fill(place, Buffer<Real>(static_cast<Real*>(buffer.data), buffer.size),
       StretchedReal<Real>{static_cast<const Real*>(original), stretch});
}

}  // namespace

void fill_with_halfwords(Place place, ByteRange range, std::uint16_t halfword) {
  const auto offset = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(range.data) % 2);
  fill(place, bytes_in(range), HalfwordByte{halfword, offset});
}

void set_sparse_bytes(Place place, ByteRange range, unsigned char value, std::int64_t round) {
  if (range.bytes <= SetSparseByte::spacing) {
    set_bytes(place, range.data, value, range.bytes);
    return;
  }
  for_each(place, (range.bytes / SetSparseByte::spacing + 1) * SetSparseByte::length,
           SetSparseByte{bytes_in(range), value, {RandomBits{0}(round)}});
}

void fill_with_nonzero(Place place, const BufferView& buffer) {
  if (buffer.holds_reals()) {
    set_bytes(place, buffer.data, 0x7b, buffer.bytes());
  } else {
    fill(place, bytes_in({buffer.data, buffer.bytes()}),
         LowestByteSet{static_cast<std::int64_t>(buffer.element_bytes)});
  }
}

void fill_with_other_values(Place place, const BufferView& buffer, const void* original,
                            int round) {
  const auto stretch = static_cast<std::uint32_t>(8 + round);
  constexpr std::array for_reals{stretch_reals<f16>, stretch_reals<bf16>, stretch_reals<float>,
                                 stretch_reals<double>};
  if (buffer.holds_reals()) {
    for_reals.at(static_cast<std::size_t>(buffer.type))(place, buffer, original, stretch);
  } else if (buffer.element_bytes % 4 == 0) {
    stretch_words<std::uint32_t>(place, buffer, original, stretch);
  } else {
    stretch_words<std::uint8_t>(place, buffer, original, stretch);
  }
}

SavedPart::SavedPart(Place place, const BufferView& buffer, std::int64_t first,
                     std::int64_t max_bytes)
    : place_(place), part_(buffer) {
  const auto element_bytes = static_cast<std::int64_t>(buffer.element_bytes);
  part_.data = static_cast<char*>(buffer.data) + first * element_bytes;
  part_.size = std::min(buffer.size - first, std::max<std::int64_t>(max_bytes / element_bytes, 1));
  while (part_.size > 0 && !copy_) {
    try {
      copy_ = allocate(place, part_.size, part_.element_bytes);
      copy_and_wait(place, copy_.get(), part_.data, part_.bytes());
    } catch (const OutOfMemory&) {
      part_.size /= 4;
    }
  }
}

void SavedPart::restore() const {
  if (copy_) {
    copy_and_wait(place_, part_.data, copy_.get(), part_.bytes());
  }
}

}  // namespace gpubench
