// Reads files in aligned chunks.
#pragma once

#include <gpubench/detail/descriptor.hpp>

#include "suites/storage/io_buffer.hpp"
#include "suites/storage/reader.hpp"

namespace gpubench::storage {

class FileReader final : public Reader {
 public:
  // Direct transfers grow to a multiple of what the file system asks for.
  explicit FileReader(const ReadOptions& options);

  void open(std::string path, FirstRead first) override;

 private:
  void align_to(std::int64_t alignment);
  std::string_view from(std::int64_t offset) override;

  std::int64_t transfer_bytes_;
  bool is_direct_;
  bool rotates_;
  std::int64_t alignment_ = 0;
  std::int64_t buffer_bytes_ = 0;  // that are in use
  IoBuffer buffer_;
  std::int64_t buffer_offset_ = 0;  // where the buffered bytes begin
  Descriptor file_;
  std::int64_t buffered_begin_ = 0;
  std::int64_t buffered_end_ = 0;
};

}  // namespace gpubench::storage
