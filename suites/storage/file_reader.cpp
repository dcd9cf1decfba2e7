#include "suites/storage/file_reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <numeric>

#include <gpubench/error.hpp>

#include "suites/storage/config.hpp"
#include "suites/storage/direct_io.hpp"

namespace gpubench::storage {
namespace {

std::int64_t rounded_up(std::int64_t bytes, std::int64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

[[noreturn]] void no_direct_io(const std::string& path) {
  throw MachineError(path + ": its file system has no direct I/O");
}

}  // namespace

// Direct reads rotate through a larger buffer. A device that writes to lines which a core has just
// read must first take them from its cache, which can halve its rate. Bytes that no core reads are
// quickest to write to the same place again.
FileReader::FileReader(const ReadOptions& options)
    : transfer_bytes_(options.transfer_bytes),
      is_direct_(options.is_direct),
      rotates_(options.is_direct && options.looks_at_bytes) {
  align_to(block_bytes);
}

void FileReader::align_to(std::int64_t alignment) {
  alignment_ = alignment;
  transfer_bytes_ = rounded_up(transfer_bytes_, alignment);
  const std::int64_t rotation =
      rotates_ ? std::clamp(4 * transfer_bytes_, huge_page_bytes, 4 * huge_page_bytes) : 0;
  buffer_bytes_ = std::max(transfer_bytes_, rotation);
  buffer_ = make_io_buffer(std::max(buffer_bytes_, is_direct_ ? huge_page_bytes : 0), alignment);
  buffer_offset_ = 0;
}

void FileReader::open(std::string path, FirstRead first) {
  if (first.begin > 0 && path == path_ && file_.is_open()) {
    return;  // a later piece of the same file
  }
  path_ = std::move(path);
  buffered_begin_ = buffered_end_ = 0;
  file_ = Descriptor();
  // A pipe by a data file's name must not be waited for.
  const int number =
      ::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | (is_direct_ ? O_DIRECT : 0));
  if (number < 0) {
    if (errno == EINVAL && is_direct_) {
      no_direct_io(path_);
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
  if (is_direct_) {
    const std::optional<std::int64_t> alignment = direct_io_alignment(file_);
    if (!alignment) {
      no_direct_io(path_);
    }
    if (alignment_ % *alignment != 0) {
      align_to(std::lcm(alignment_, *alignment));
    }
  }
}

std::string_view FileReader::from(std::int64_t offset) {
  if (offset < buffered_begin_ || offset >= buffered_end_) {
    buffer_offset_ += transfer_bytes_;
    buffer_offset_ = buffer_offset_ + transfer_bytes_ > buffer_bytes_ ? 0 : buffer_offset_;
    buffered_begin_ = buffered_end_ =
        size_ <= transfer_bytes_ ? 0 : offset / alignment_ * alignment_;
    const std::int64_t left = rounded_up(size_ - buffered_begin_, alignment_);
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
