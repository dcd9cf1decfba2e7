#include "suites/storage/file_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include <gpubench/error.hpp>

namespace gpubench::storage {
namespace {

constexpr std::int64_t capacity = 512 << 10;  // stays in a core's cache from its making to its copy
constexpr std::int64_t word_bytes = sizeof(std::uint64_t);

[[noreturn]] void cannot_write(const std::string& name) {
  throw MachineError(fmt::format("{}: cannot be written: {}", name, std::strerror(errno)));
}

}  // namespace

FileWriter::FileWriter(const Descriptor& file, std::string name, std::uint64_t seed,
                       std::function<void(std::int64_t)> on_written)
    : file_(file),
      name_(std::move(name)),
      bits_{RandomBits{0}(static_cast<std::int64_t>(seed))},
      on_written_(std::move(on_written)),
      buffer_(std::make_unique_for_overwrite<char[]>(capacity + word_bytes)) {}

void FileWriter::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t taken = bytes.copy(buffer_.get() + held_, capacity - held_);
    bytes.remove_prefix(taken);
    held_ += static_cast<std::int64_t>(taken);
    if (held_ == capacity) {
      flush();
    }
  }
}

std::uint32_t FileWriter::append_random(std::int64_t count, Checksum checksum,
                                        std::uint32_t before) {
  const RandomBits bits = bits_;
  while (count > 0) {
    char* const piece = buffer_.get() + held_;
    const std::int64_t length = std::min(count, capacity - held_);
    std::int64_t drawn = words_drawn_;
    for (std::int64_t i = 0; i < length; i += word_bytes) {
      const std::uint64_t word = bits(drawn++);
      std::memcpy(piece + i, &word, word_bytes);
    }
    words_drawn_ = drawn;
    if (checksum != nullptr) {
      before = checksum(before, {piece, static_cast<std::size_t>(length)});
    }
    count -= length;
    held_ += length;
    if (held_ == capacity) {
      flush();
    }
  }
  return before;
}

void FileWriter::overwrite(std::int64_t offset, std::string_view bytes) {
  flush();
  if (pwrite(file_.number(), bytes.data(), bytes.size(), offset) != std::ssize(bytes)) {
    cannot_write(name_);
  }
}

void FileWriter::flush() {
  if (!file_.write({buffer_.get(), static_cast<std::size_t>(held_)})) {
    cannot_write(name_);
  }
  if (held_ == capacity) {
    // Or the device would idle until gigabytes were dirty.
    sync_file_range(file_.number(), written_, held_, SYNC_FILE_RANGE_WRITE);
  }
  written_ += held_;
  const std::int64_t piece = std::exchange(held_, 0);
  if (on_written_) {
    on_written_(piece);
  }
}

void FileWriter::sync() {
  flush();
  if (fdatasync(file_.number()) != 0) {
    cannot_write(name_);
  }
}

NewFile::NewFile(fs::path path)
    : path_(std::move(path)),
      hidden_(path_.parent_path() / ("." + path_.filename().string() + ".part")),
      file_(open(hidden_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666)) {
  if (!file_.is_open()) {
    cannot_write(path_);
  }
}

NewFile::~NewFile() {
  if (!hidden_.empty()) {
    unlink(hidden_.c_str());
  }
}

void NewFile::keep() {
  // A network file system may report a full disk only when a descriptor is closed.
  if (close(dup(file_.number())) != 0 || rename(hidden_.c_str(), path_.c_str()) != 0) {
    cannot_write(path_);
  }
  hidden_.clear();
}

void write_file(const fs::path& path, const std::function<void(FileWriter&)>& write) {
  NewFile file(path);
  FileWriter writer(file.descriptor(), path);
  write(writer);
  writer.flush();
  file.keep();
}

void write_file(const fs::path& path, std::string_view text) {
  write_file(path, [&](FileWriter& writer) { writer.append(text); });
}

}  // namespace gpubench::storage
