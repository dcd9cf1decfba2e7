#include <algorithm>
#include <atomic>
#include <cstring>

#include <gpubench/detail/host_threads.hpp>
#include <gpubench/detail/streaming.hpp>

namespace gpubench::streaming {
namespace {

// Four words, which every CPU moves with one instruction.
using Words [[gnu::vector_size(16)]] = std::uint32_t;
constexpr std::int64_t words_bytes = sizeof(Words);
constexpr std::int64_t line_bytes = 64;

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
  split_bytes(bytes, [&](std::int64_t offset, std::int64_t length) {
    const Words words{word, word, word, word};
    char* const part = static_cast<char*>(to) + offset;
    const std::int64_t whole = length / words_bytes * words_bytes;
#pragma GCC unroll 4
    for (std::int64_t at = 0; at < whole; at += words_bytes) {
      std::memcpy(part + at, &words, words_bytes);
    }
    std::memcpy(part + whole, &words, length - whole);
  });
}

std::uint32_t host_read(const void* from, std::int64_t bytes) {
  std::atomic<std::uint32_t> total = 0;
  split_bytes(bytes, [&](std::int64_t offset, std::int64_t length) {
    const char* const part = static_cast<const char*>(from) + offset;
    const std::int64_t whole = length / words_bytes * words_bytes;
    Words last{};
    std::memcpy(&last, part + whole, length - whole);
    Words sums = last;
#pragma GCC unroll 4
    for (std::int64_t at = 0; at < whole; at += words_bytes) {
      Words words;
      std::memcpy(&words, part + at, words_bytes);
      sums += words;
    }
    total += sums[0] + sums[1] + sums[2] + sums[3];
  });
  return total;
}

}  // namespace gpubench::streaming
