#include "suites/storage/writer.hpp"

#include <cstring>
#include <utility>

namespace gpubench::storage {
namespace {

constexpr std::int64_t word_bytes = sizeof(std::uint64_t);

thread_local IoBuffer spare_buffer;  // from the last file

}  // namespace

Writer::Writer(NewFile file)
    : file_(std::move(file)),
      bits_{RandomBits{0}(static_cast<std::int64_t>(file_.seed))},
      buffer_(spare_buffer ? std::move(spare_buffer) : make_io_buffer(chunk_bytes + block_bytes)) {}

Writer::~Writer() {
  spare_buffer = std::move(buffer_);
}

void Writer::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t taken = bytes.copy(buffer_.get() + buffered_, chunk_bytes - buffered_);
    bytes.remove_prefix(taken);
    buffered_ += static_cast<std::int64_t>(taken);
    if (buffered_ == chunk_bytes) {
      flush();
    }
  }
}

std::uint32_t Writer::append_random(std::int64_t count, Checksum checksum, std::uint32_t before) {
  const RandomBits bits = bits_;  // the last word may overhang, for which the buffer has room
  while (count > 0) {
    char* const chunk = buffer_.get() + buffered_;
    const std::int64_t length = std::min(count, chunk_bytes - buffered_);
    std::int64_t drawn = words_drawn_;
    for (std::int64_t i = 0; i < length; i += word_bytes) {
      const std::uint64_t word = bits(drawn++);
      std::memcpy(chunk + i, &word, word_bytes);
    }
    words_drawn_ = drawn;
    if (checksum != nullptr) {
      before = checksum(before, {chunk, static_cast<std::size_t>(length)});
    }
    count -= length;
    buffered_ += length;
    if (buffered_ == chunk_bytes) {
      flush();
    }
  }
  return before;
}

void Writer::flush() {
  const std::int64_t bytes = std::exchange(buffered_, 0);
  write_chunk({buffer_.get(), buffer_.get() + bytes}, written_);
  written_ += bytes;
  if (file_.on_written) {
    file_.on_written(bytes);
  }
}

}  // namespace gpubench::storage
