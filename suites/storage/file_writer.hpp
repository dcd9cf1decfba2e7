// Writing files whole or not at all. Everything here throws MachineError, naming the file.
#pragma once

#include <functional>
#include <string>

#include <gpubench/detail/descriptor.hpp>
#include <gpubench/generators.hpp>

#include "suites/storage/io_buffer.hpp"

namespace gpubench::storage {

// Bypasses the page cache, where a file is large and its file system can.
class FileWriter {
 public:
  using Checksum = std::uint32_t (*)(std::uint32_t, std::string_view);

  // `on_written` is called with each chunk's size, and may throw to stop. `seed` picks the random
  // bytes.
  FileWriter(const Descriptor& file, std::string name, std::uint64_t seed = 0,
             std::function<void(std::int64_t)> on_written = {});

  FileWriter(const FileWriter&) = delete;
  ~FileWriter();

  void append(std::string_view bytes);

  // Returns `before`, continued over the bytes, if there is a checksum.
  std::uint32_t append_random(std::int64_t count, Checksum checksum = nullptr,
                              std::uint32_t before = 0);

  void overwrite(std::int64_t offset, std::string_view bytes);
  void flush();
  void sync();  // flushes, and waits for the device

 private:
  std::int64_t direct_bytes() const;
  void write(std::int64_t begin, std::int64_t end, bool is_direct);

  const Descriptor& file_;
  std::string name_;
  RandomBits bits_;
  std::int64_t words_drawn_ = 0;
  std::function<void(std::int64_t)> on_written_;
  IoBuffer buffer_;
  std::int64_t buffered_ = 0;
  std::int64_t written_ = 0;
  bool is_direct_ = false;
};

// Has a temporary name until commit() renames it, and is removed if that never happens.
class AtomicFile {
 public:
  explicit AtomicFile(fs::path path);
  AtomicFile(const AtomicFile&) = delete;
  ~AtomicFile();

  const Descriptor& descriptor() const { return file_; }
  void commit();

 private:
  fs::path path_;
  fs::path temporary_;
  Descriptor file_;
};

void write_file(const fs::path& path, const std::function<void(FileWriter&)>& write);
void write_file(const fs::path& path, std::string_view text);

// The number as both formats store it.
template <class Number>
std::string stored(std::int64_t value) {
  const auto number = static_cast<Number>(value);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

}  // namespace gpubench::storage
