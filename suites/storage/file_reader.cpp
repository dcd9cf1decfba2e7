#include "suites/storage/file_reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gpubench/error.hpp>

#include "suites/storage/config.hpp"

namespace gpubench::storage {

// Direct reads rotate through a larger buffer. A device that writes to lines which a core has just
// read must first take them from its cache, which can halve its rate.
FileReader::FileReader(std::int64_t transfer_bytes, bool is_direct)
    : transfer_bytes_(transfer_bytes),
      is_direct_(is_direct),
      buffer_bytes_(is_direct
                        ? std::max(transfer_bytes, std::clamp(4 * transfer_bytes, huge_page_bytes,
                                                              2 * huge_page_bytes))
                        : transfer_bytes),
      buffer_(make_io_buffer(buffer_bytes_)) {}

void FileReader::open(std::string path) {
  path_ = std::move(path);
  buffered_begin_ = buffered_end_ = 0;
  file_ = Descriptor();
  // A pipe by a data file's name must not be waited for.
  const int number =
      ::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | (is_direct_ ? O_DIRECT : 0));
  if (number < 0) {
    if (errno == EINVAL && is_direct_) {
      throw MachineError(path_ + ": its file system has no direct I/O");
    }
    if (errno == ENOENT || errno == EACCES) {
      reject(std::strerror(errno));
    }
    throw MachineError(fmt::format("{}: cannot be opened: {}", path_, std::strerror(errno)));
  }
  file_ = Descriptor(number);
  struct stat status{};
  if (fstat(number, &status) != 0 || !S_ISREG(status.st_mode)) {
    reject("it is no regular file");
  }
  size_ = status.st_size;
}

std::string FileReader::text(std::int64_t offset, std::int64_t length) {
  std::string bytes;
  scan(offset, length, [&](std::string_view chunk) { bytes += chunk; });
  return bytes;
}

void FileReader::reject(const std::string& cause) const {
  throw UsageError(path_ + ": " + cause);
}

void FileReader::require_range(std::int64_t offset, std::int64_t length) const {
  if (offset < 0 || length < 0 || length > size_ - offset) {
    reject(fmt::format("it is cut off or corrupt: it ends after {} bytes", size_));
  }
}

std::string_view FileReader::from(std::int64_t offset) {
  if (offset < buffered_begin_ || offset >= buffered_end_) {
    buffer_offset_ += transfer_bytes_;
    buffer_offset_ = buffer_offset_ + transfer_bytes_ > buffer_bytes_ ? 0 : buffer_offset_;
    buffered_begin_ = buffered_end_ =
        size_ <= transfer_bytes_ ? 0 : offset / block_bytes * block_bytes;
    const std::int64_t left =
        (size_ - buffered_begin_ + block_bytes - 1) / block_bytes * block_bytes;
    const ssize_t got = pread(file_.number(), buffer_.get() + buffer_offset_,
                              std::min(transfer_bytes_, left), buffered_begin_);
    if (got < 0) {
      throw MachineError(fmt::format("{}: cannot be read at byte {}: {}", path_, buffered_begin_,
                                     std::strerror(errno)));
    }
    buffered_end_ += got;
    bytes_read_ += got;
    if (offset >= buffered_end_) {
      reject("it was cut off while it was being read");
    }
  }
  return {buffer_.get() + buffer_offset_ + (offset - buffered_begin_),
          static_cast<std::size_t>(buffered_end_ - offset)};
}

}  // namespace gpubench::storage
