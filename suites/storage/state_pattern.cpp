// Each block is one fixed block of random words, with a random key of its own added to every word.
// That takes a fraction of the time of drawing each word, which would slow the storage's figure.
#include "suites/storage/state_pattern.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace gpubench::storage {
namespace {

using PatternBlock = std::array<std::uint64_t, 512>;
constexpr std::int64_t pattern_block_bytes = sizeof(PatternBlock);

alignas(64) const PatternBlock base_block = [] {
  PatternBlock words{};
  for (std::int64_t i = 0; std::uint64_t& word : words) {
    word = RandomBits{1}(i++);
  }
  return words;
}();

void make_block(std::uint64_t key, char* __restrict bytes) {
  for (std::size_t i = 0; i < base_block.size(); ++i) {
    const std::uint64_t word = base_block[i] + key;
    std::memcpy(bytes + i * sizeof word, &word, sizeof word);
  }
}

bool is_block(std::uint64_t key, std::string_view bytes) {
  std::uint64_t differences = 0;
  for (std::size_t i = 0; i < base_block.size(); ++i) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[i * sizeof word], sizeof word);
    differences |= word ^ (base_block[i] + key);
  }
  return differences == 0;
}

}  // namespace

StatePattern::StatePattern(std::uint64_t seed)
    : block_keys_{RandomBits{0}(static_cast<std::int64_t>(seed))} {}

void StatePattern::fill(std::int64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const std::uint64_t key = block_keys_(offset / pattern_block_bytes);
    const std::int64_t skipped = offset % pattern_block_bytes;
    const std::int64_t length = std::min(pattern_block_bytes - skipped, std::ssize(bytes));
    if (length == pattern_block_bytes) {
      make_block(key, bytes.data());
    } else {
      std::array<char, pattern_block_bytes> whole{};
      make_block(key, whole.data());
      std::memcpy(bytes.data(), whole.data() + skipped, length);
    }
    offset += length;
    bytes = bytes.subspan(length);
  }
}

std::optional<std::int64_t> StatePattern::first_difference(std::int64_t offset,
                                                           std::string_view bytes) const {
  while (!bytes.empty()) {
    const std::string_view part =
        bytes.substr(0, pattern_block_bytes - offset % pattern_block_bytes);
    if (part.size() < pattern_block_bytes ||
        !is_block(block_keys_(offset / pattern_block_bytes), part)) {
      std::array<char, pattern_block_bytes> expected{};
      fill(offset, {expected.data(), part.size()});
      if (part != std::string_view(expected.data(), part.size())) {
        return offset + (std::ranges::mismatch(part, expected).in1 - part.begin());
      }
    }
    offset += std::ssize(part);
    bytes.remove_prefix(part.size());
  }
  return std::nullopt;
}

}  // namespace gpubench::storage
