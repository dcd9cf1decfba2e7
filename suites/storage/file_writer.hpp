// Writing files whole or not at all. Everything here throws MachineError, naming the file.
#pragma once

#include <optional>

#include <gpubench/detail/descriptor.hpp>

#include "suites/storage/writer.hpp"

namespace gpubench::storage {

// With errno as the cause.
[[noreturn]] void cannot_write(const fs::path& path);

// For a path that a Scratch gave.
Descriptor open_scratch_file(const fs::path& path);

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

// Bypasses the page cache, where a file is large and its file system can.
class FileWriter final : public Writer {
 public:
  explicit FileWriter(const NewFile& file);

  void rewrite_start(std::string_view bytes) override;
  void sync_on_commit() override { syncs_ = true; }
  void commit() override;

 private:
  const Descriptor& descriptor() const { return atomic_ ? atomic_->descriptor() : scratch_; }
  void write_chunk(std::string_view chunk, std::int64_t offset) override;
  void write(std::string_view bytes, bool is_direct);

  std::optional<AtomicFile> atomic_;
  Descriptor scratch_;
  bool is_direct_ = false;
  bool syncs_ = false;
};

void write_file(const fs::path& path, const std::function<void(Writer&)>& write);
void write_file(const fs::path& path, std::string_view text);

}  // namespace gpubench::storage
