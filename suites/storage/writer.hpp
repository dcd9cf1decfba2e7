// Writes one new file or object from start to end. Failures throw MachineError, naming it.
#pragma once

#include <functional>
#include <string>

#include <gpubench/generators.hpp>

#include "suites/storage/io_buffer.hpp"

namespace gpubench::storage {

struct NewFile {
  std::string path;
  std::int64_t bytes = 0;   // that it will have, which decides the parts of an upload
  std::uint64_t seed = 0;   // of its random bytes
  bool is_scratch = false;  // at a Scratch's path; any other gets its name only once it is whole
  std::function<void(std::int64_t)> on_written{};  // gets each chunk's size; may throw to stop
};

class Writer {
 public:
  using Checksum = std::uint32_t (*)(std::uint32_t, std::string_view);

  static constexpr std::int64_t chunk_bytes = huge_page_bytes;

  explicit Writer(NewFile file);
  Writer(const Writer&) = delete;
  virtual ~Writer();

  void append(std::string_view bytes);

  // Returns `before`, continued over the bytes, if there is a checksum.
  std::uint32_t append_random(std::int64_t count, Checksum checksum = nullptr,
                              std::uint32_t before = 0);

  // Replaces the first bytes, once all have been appended.
  virtual void rewrite_start(std::string_view bytes) = 0;

  // Has commit() wait until the bytes are on stable storage.
  virtual void sync_on_commit() = 0;

  virtual void commit() = 0;

 protected:
  const std::string& path() const { return file_.path; }
  void flush();

  // The chunk is aligned to chunk_bytes in memory. All but the last have that size.
  virtual void write_chunk(std::string_view chunk, std::int64_t offset) = 0;

 private:
  NewFile file_;
  RandomBits bits_;
  std::int64_t words_drawn_ = 0;
  IoBuffer buffer_;
  std::int64_t buffered_ = 0;
  std::int64_t written_ = 0;
};

// The number as the file formats store it.
template <class Number>
std::string stored(std::int64_t value) {
  const auto number = static_cast<Number>(value);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

}  // namespace gpubench::storage
