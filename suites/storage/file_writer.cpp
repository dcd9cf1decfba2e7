#include "suites/storage/file_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include <gpubench/error.hpp>

#include "suites/storage/direct_io.hpp"

namespace gpubench::storage {

void cannot_write(const fs::path& path) {
  const int cause = errno;
  // A file without a name is open as /proc/self/fd/N, which says nothing of where it lies.
  std::error_code unknown;
  const fs::path shown =
      path.native().starts_with("/proc/") ? fs::read_symlink(path, unknown).parent_path() : path;
  throw MachineError(
      fmt::format("{}: cannot be written: {}", shown.string(), std::strerror(cause)));
}

Descriptor open_scratch_file(const fs::path& path) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (!file.is_open()) {
    cannot_write(path);
  }
  return file;
}

AtomicFile::AtomicFile(fs::path path)
    : path_(std::move(path)),
      temporary_(path_.parent_path() / ("." + path_.filename().string() + ".part")),
      file_(claim_temporary(temporary_.c_str(), IfClaimed::give_up)) {
  if (!file_.is_open() && errno == EWOULDBLOCK) {
    throw UsageError(path_.string() + ": another gpubench is writing it; let that one finish");
  }
  if (!file_.is_open()) {
    cannot_write(path_);
  }
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) {
    unlink(temporary_.c_str());
  }
}

void AtomicFile::commit() {
  // A network file system may report a full disk only when a descriptor is closed.
  if (close(dup(file_.number())) != 0 || rename(temporary_.c_str(), path_.c_str()) != 0) {
    cannot_write(path_);
  }
  temporary_.clear();
}

FileWriter::FileWriter(const NewFile& file) : Writer(file) {
  if (file.is_scratch) {
    scratch_ = open_scratch_file(file.path);
  } else {
    atomic_.emplace(file.path);
  }
}

void FileWriter::rewrite_start(std::string_view bytes) {
  flush();
  if (pwrite(descriptor().number(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    cannot_write(path());
  }
}

void FileWriter::commit() {
  flush();
  if (syncs_ && fdatasync(descriptor().number()) != 0) {
    cannot_write(path());
  }
  if (atomic_) {
    atomic_->commit();
  }
}

void FileWriter::write_chunk(std::string_view chunk, std::int64_t offset) {
  const std::int64_t bytes = std::ssize(chunk);
  const std::optional<std::int64_t> alignment =
      offset + bytes >= chunk_bytes ? direct_io_alignment(descriptor()) : std::nullopt;
  const bool is_aligned = alignment && chunk_bytes % *alignment == 0 && offset % *alignment == 0;
  const std::int64_t direct = is_aligned ? bytes / *alignment * *alignment : 0;
  write(chunk.substr(0, direct), direct > 0);
  write(chunk.substr(direct), direct == chunk_bytes);
}

void FileWriter::write(std::string_view bytes, bool is_direct) {
  if (is_direct != is_direct_ && set_direct_io(descriptor(), is_direct)) {
    is_direct_ = is_direct;
  }
  if (!descriptor().write(bytes)) {
    cannot_write(path());
  }
}

void write_file(const fs::path& path, const std::function<void(Writer&)>& write) {
  FileWriter writer({.path = path});
  write(writer);
  writer.commit();
}

void write_file(const fs::path& path, std::string_view text) {
  write_file(path, [&](Writer& writer) { writer.append(text); });
}

}  // namespace gpubench::storage
