#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <numeric>

#include <gpubench/detail/host_threads.hpp>
#include <gpubench/detail/streaming.hpp>

namespace gpubench::streaming {
namespace {

// A cache line. Loops over it have a fixed length, which lets the compiler vectorise them.
using Line = std::array<std::uint32_t, 16>;
constexpr std::int64_t line_bytes = sizeof(Line);

// Calls visit(offset, bytes) on parts that start at multiples of a line.
void split_bytes(std::int64_t bytes, const auto& visit) {
  const std::int64_t lines = (bytes + line_bytes - 1) / line_bytes;
  split_over_threads(lines, 4, [&](std::int64_t begin, std::int64_t end) {
    visit(begin * line_bytes, std::min(end * line_bytes, bytes) - begin * line_bytes);
  });
}

}  // namespace

void host_copy(void* to, const void* from, std::int64_t bytes) {
  split_bytes(bytes, [&](std::int64_t offset, std::int64_t length) {
    std::memcpy(static_cast<char*>(to) + offset, static_cast<const char*>(from) + offset, length);
  });
}

void host_write(void* to, std::uint32_t word, std::int64_t bytes) {
  Line line;
  line.fill(word);
  split_bytes(bytes, [&, line](std::int64_t offset, std::int64_t length) {
    char* next = static_cast<char*>(to) + offset;
    for (; length >= line_bytes; length -= line_bytes, next += line_bytes) {
      std::memcpy(next, line.data(), line_bytes);
    }
    std::memcpy(next, line.data(), length);
  });
}

std::uint32_t host_read(const void* from, std::int64_t bytes) {
  std::atomic<std::uint32_t> total = 0;
  split_bytes(bytes, [&](std::int64_t offset, std::int64_t length) {
    const char* next = static_cast<const char*>(from) + offset;
    const std::int64_t whole = length / line_bytes * line_bytes;
    Line sums{};
    std::memcpy(sums.data(), next + whole, length - whole);
    for (const char* end = next + whole; next < end; next += line_bytes) {
      Line line;
      std::memcpy(line.data(), next, line_bytes);
      for (std::size_t i = 0; i < line.size(); ++i) {
        sums[i] += line[i];
      }
    }
    total += std::accumulate(sums.begin(), sums.end(), 0U);
  });
  return total;
}

}  // namespace gpubench::streaming
