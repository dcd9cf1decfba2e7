// Reads one file after another through one buffer, in aligned chunks.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include <gpubench/detail/descriptor.hpp>

#include "suites/storage/io_buffer.hpp"

namespace gpubench::storage {

static_assert(std::endian::native == std::endian::little, "as both file formats are");

// Throws UsageError if a file is absent or wrong, and MachineError if reading fails.
class FileReader {
 public:
  // Direct transfers grow to a multiple of what the file system asks for.
  FileReader(std::int64_t transfer_bytes, bool is_direct);

  void open(std::string path);
  std::int64_t size() const { return size_; }
  std::int64_t bytes_read() const { return bytes_read_; }  // of all files

  // Calls use(chunk) until the range is covered.
  void scan(std::int64_t offset, std::int64_t length, const auto& use) {
    require_range(offset, length);
    for (const std::int64_t end = offset + length; offset < end;) {
      const std::string_view chunk = from(offset).substr(0, end - offset);
      use(chunk);
      offset += std::ssize(chunk);
    }
  }

  std::string text(std::int64_t offset, std::int64_t length);

  template <class Number>
  Number number(std::int64_t offset) {
    Number value = 0;
    std::memcpy(&value, text(offset, sizeof value).data(), sizeof value);
    return value;
  }

  [[noreturn]] void reject(const std::string& cause) const;

 private:
  void align_to(std::int64_t alignment);
  void require_range(std::int64_t offset, std::int64_t length) const;
  std::string_view from(std::int64_t offset);

  std::int64_t transfer_bytes_;
  bool is_direct_;
  std::int64_t alignment_ = 0;
  std::int64_t buffer_bytes_ = 0;
  IoBuffer buffer_;
  std::int64_t buffer_offset_ = 0;  // where the buffered bytes begin
  std::string path_;
  Descriptor file_;
  std::int64_t size_ = 0;
  std::int64_t buffered_begin_ = 0;
  std::int64_t buffered_end_ = 0;
  std::int64_t bytes_read_ = 0;
};

}  // namespace gpubench::storage
