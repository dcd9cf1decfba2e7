// The bytes of a checkpoint's file. Any of them can be made from the seed and its offset, so they
// are streamed, sent again and verified without being kept. They neither compress nor repeat.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <gpubench/generators.hpp>

namespace gpubench::storage {

class StatePattern {
 public:
  explicit StatePattern(std::uint64_t seed);

  void fill(std::int64_t offset, std::span<char> bytes) const;

  // The offset of the first byte that is not the pattern's.
  std::optional<std::int64_t> first_difference(std::int64_t offset, std::string_view bytes) const;

 private:
  RandomBits block_keys_;
};

}  // namespace gpubench::storage
