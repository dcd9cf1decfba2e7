#include "suites/storage/file_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include <gpubench/error.hpp>

#include "suites/storage/direct_io.hpp"

namespace gpubench::storage {
namespace {

constexpr std::int64_t capacity = huge_page_bytes;
constexpr std::int64_t word_bytes = sizeof(std::uint64_t);

thread_local IoBuffer spare_buffer;  // from the last file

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
      buffer_(spare_buffer ? std::move(spare_buffer) : make_io_buffer(capacity + block_bytes)) {}

FileWriter::~FileWriter() {
  spare_buffer = std::move(buffer_);
}

void FileWriter::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t taken = bytes.copy(buffer_.get() + buffered_, capacity - buffered_);
    bytes.remove_prefix(taken);
    buffered_ += static_cast<std::int64_t>(taken);
    if (buffered_ == capacity) {
      flush();
    }
  }
}

std::uint32_t FileWriter::append_random(std::int64_t count, Checksum checksum,
                                        std::uint32_t before) {
  const RandomBits bits = bits_;  // the last word may overhang, for which the buffer has room
  while (count > 0) {
    char* const chunk = buffer_.get() + buffered_;
    const std::int64_t length = std::min(count, capacity - buffered_);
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
    if (buffered_ == capacity) {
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

void FileWriter::write(std::int64_t begin, std::int64_t end, bool is_direct) {
  if (is_direct != is_direct_ && fcntl(file_.number(), F_SETFL, is_direct ? O_DIRECT : 0) == 0) {
    is_direct_ = is_direct;
  }
  if (!file_.write({buffer_.get() + begin, buffer_.get() + end})) {
    cannot_write(name_);
  }
}

// How many of the buffered bytes can bypass the page cache. The buffer is aligned to its capacity.
std::int64_t FileWriter::direct_bytes() const {
  const std::optional<std::int64_t> alignment =
      written_ + buffered_ >= capacity ? direct_io_alignment(file_) : std::nullopt;
  if (!alignment || capacity % *alignment != 0 || written_ % *alignment != 0) {
    return 0;
  }
  return buffered_ / *alignment * *alignment;
}

void FileWriter::flush() {
  const std::int64_t direct = direct_bytes();
  write(0, direct, direct > 0);
  write(direct, buffered_, direct == capacity);
  written_ += buffered_;
  const std::int64_t chunk = std::exchange(buffered_, 0);
  if (on_written_) {
    on_written_(chunk);
  }
}

void FileWriter::sync() {
  flush();
  if (fdatasync(file_.number()) != 0) {
    cannot_write(name_);
  }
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

void write_file(const fs::path& path, const std::function<void(FileWriter&)>& write) {
  AtomicFile file(path);
  FileWriter writer(file.descriptor(), path);
  write(writer);
  writer.flush();
  file.commit();
}

void write_file(const fs::path& path, std::string_view text) {
  write_file(path, [&](FileWriter& writer) { writer.append(text); });
}

}  // namespace gpubench::storage
