// Reads one file or object after another, through one buffer.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>

#include <gpubench/error.hpp>

namespace gpubench::storage {

static_assert(std::endian::native == std::endian::little, "as the file formats are");

// The bytes of a file that will be read first, so that an object store is asked for just those.
struct FirstRead {
  std::int64_t begin = 0;  // from the file's end, if negative
  std::int64_t end = std::numeric_limits<std::int64_t>::max();
};

inline constexpr FirstRead last_block{.begin = -4096};

// How to read files. Objects have no use for it.
struct ReadOptions {
  std::int64_t transfer_bytes;
  bool is_direct = false;
  bool looks_at_bytes = true;  // as a checksum does
};

// A file is absent, or does not hold what it should.
class BadFile : public UsageError {
 public:
  using UsageError::UsageError;
};

// For a BadFile that the same run wrote, so that the fault is the storage's.
inline std::string other_data_text(const std::string& bad_file) {
  return "the storage gave back other data than it took: " + bad_file;
}

// Throws BadFile, or MachineError if reading fails.
class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  virtual ~Reader() = default;

  virtual void open(std::string path, FirstRead first) = 0;
  std::int64_t size() const { return size_; }
  std::int64_t bytes_read() const { return bytes_read_; }  // of all files

  // Calls use(chunk) until the range is covered.
  void scan(std::int64_t offset, std::int64_t length, const auto& use) {
    if (offset < 0 || length < 0 || length > size_ - offset) {
      reject("it is cut off or corrupt: it ends after " + std::to_string(size_) + " bytes");
    }
    for (const std::int64_t end = offset + length; offset < end;) {
      const std::string_view chunk = from(offset).substr(0, end - offset);
      use(chunk);
      offset += std::ssize(chunk);
    }
  }

  std::string text(std::int64_t offset, std::int64_t length) {
    std::string bytes;
    scan(offset, length, [&](std::string_view chunk) { bytes += chunk; });
    return bytes;
  }

  template <class Number>
  Number number(std::int64_t offset) {
    Number value = 0;
    std::memcpy(&value, text(offset, sizeof value).data(), sizeof value);
    return value;
  }

  [[noreturn]] void reject(const std::string& cause) const { throw BadFile(path_ + ": " + cause); }

 protected:
  // At least one byte, from an offset within the file. They last until the next call.
  virtual std::string_view from(std::int64_t offset) = 0;

  std::string path_;
  std::int64_t size_ = 0;
  std::int64_t bytes_read_ = 0;
};

}  // namespace gpubench::storage
