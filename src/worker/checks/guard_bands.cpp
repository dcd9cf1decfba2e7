#include "src/worker/checks/guard_bands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "src/worker/checks/diagnosis.hpp"
#include "src/worker/checks/overwrite.hpp"

namespace gpubench {
namespace {

constexpr int salts = 14;  // the low four bits of a halfword, but for 0 and 15

// Repeated, a halfword means much the same as a number of any width.
std::uint16_t halfword_of(const GuardBand& band, BandPoison poison) {
  constexpr std::array for_reals{0x7ff0, 0x7b70, 0xfb70, 0x3c00};
  constexpr std::array for_integers{0x7ff0, 0xfff0, 0x8000, 0x0000};
  const auto& bases = band.buffer->type == ElementType::integer ? for_integers : for_reals;
  // Buffers of bytes need both bytes to differ from band to band at least once.
  const int salt = poison == BandPoison::ordinary ? band.salt * 0x101 : band.salt;
  return static_cast<std::uint16_t>(bases.at(static_cast<std::size_t>(poison)) + salt);
}

}  // namespace

ByteRange GuardBand::range() const {
  return {static_cast<char*>(buffer->data) + (is_after ? buffer->bytes() : -buffer->band_bytes),
          buffer->band_bytes};
}

GuardBands::GuardBands(Place place, const Buffers& buffers, Digester& digester)
    : place_(place), buffers_(buffers), digester_(digester) {
  for (const CaseBuffer& buffer : buffers.all()) {
    const int salt = 1 + static_cast<int>(bands_.size() / 2 % salts);
    if (buffer.band_bytes > 0) {
      bands_.push_back({&buffer, true, salt});
      bands_.push_back({&buffer, false, salt});
    }
  }
  fill(BandPoison::nan);
}

void GuardBands::fill_one(const GuardBand& band, BandPoison poison) const {
  fill_with_halfwords(place_, band.range(), halfword_of(band, poison));
}

void GuardBands::fill(BandPoison poison) {
  poison_ = poison;
  for (const GuardBand& band : bands_) {
    fill_one(band, poison);
  }
  intact_digest_ = digest();
}

std::uint64_t GuardBands::digest() {
  std::vector<ByteRange> ranges;
  std::ranges::transform(bands_, std::back_inserter(ranges), &GuardBand::range);
  return digester_(ranges);
}

std::string GuardBands::place_text(const GuardBand& band) const {
  return fmt::format("{} of {}", band.is_after ? "past the end" : "before the start",
                     buffers_.label_of(band.buffer->data));
}

std::optional<std::string> GuardBands::stray_write_in(const GuardBand& band) const {
  const ByteRange range = band.range();
  const std::int64_t origin = band.is_after ? band.buffer->bytes() : -range.bytes;
  // With room for an element that the band holds only in part.
  const auto width = static_cast<std::int64_t>(band.buffer->element_bytes);
  std::vector<unsigned char> intact(range.bytes + 2 * width);
  const std::uint16_t halfword = halfword_of(band, poison_);
  for (std::int64_t i = 0; i < std::ssize(intact); ++i) {
    intact[i] = static_cast<unsigned char>(halfword >> ((origin + i - width) % 2 == 0 ? 0 : 8));
  }
  std::vector<unsigned char> found = intact;
  copy_and_wait(place_, &found[width], range.data, range.bytes);
  const std::int64_t changed = std::ranges::mismatch(found, intact).in1 - found.begin();
  if (changed == std::ssize(found)) {
    return std::nullopt;
  }
  const std::int64_t offset = origin + changed - width;
  const std::int64_t index = (offset < 0 ? offset - width + 1 : offset) / width;
  const std::int64_t start = index * width - origin + width;
  const std::string got = element_text(*band.buffer, &found[start]);
  const std::string held = element_text(*band.buffer, &intact[start]);
  return fmt::format(
      "the call writes {}, which has {} elements; the first bad index is {}: got {}, where the "
      "guard band held {}; look for a missing bounds check or a wrong offset",
      place_text(band), band.buffer->size, index, got, held == got ? "other bits" : held);
}

std::optional<std::string> GuardBands::stray_write() {
  if (digest() != intact_digest_) {
    for (const GuardBand& band : bands_) {
      if (auto text = stray_write_in(band)) {
        return text;
      }
    }
  }
  return std::nullopt;
}

}  // namespace gpubench
