// Tells whether memory has changed, without a copy of it.
#pragma once

#include <cstdint>
#include <vector>

#include <gpubench/memory.hpp>

namespace gpubench {

struct ByteRange {
  void* data;
  std::int64_t bytes;
};

// Reads at the speed of the memory, so that it can follow every sample.
class Digester {
 public:
  explicit Digester(Place place);

  // A 64-bit hash of the ranges' bytes and their order. Waits for the stream.
  std::uint64_t operator()(const std::vector<ByteRange>& ranges);

 private:
  Place place_;
  Temporary<std::uint64_t> total_;  // of all digests so far, which saves clearing it
  std::uint64_t last_total_ = 0;
};

}  // namespace gpubench
