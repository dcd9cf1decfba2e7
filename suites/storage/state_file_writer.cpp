#include "suites/storage/state_file_writer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <condition_variable>

#include "suites/storage/direct_io.hpp"
#include "suites/storage/file_writer.hpp"
#include "suites/storage/parallel.hpp"

namespace gpubench::storage {
namespace {

// One file, whose pieces are written in order by whichever thread has made them.
class StateFile {
 public:
  StateFile(const std::string& path, const Cancellation& cancellation)
      : path_(path), cancellation_(cancellation), file_(open_scratch_file(path)) {
    const std::optional<std::int64_t> alignment = direct_io_alignment(file_);
    if (alignment && huge_page_bytes % *alignment == 0 && set_direct_io(file_, true)) {
      alignment_ = alignment;
    }
  }

  void write_in_turn(std::int64_t offset, std::string_view piece) {
    std::unique_lock lock(mutex_);
    while (!grew_.wait_for(lock, Progress::period, [&] { return written_ == offset; })) {
      cancellation_.check();
    }
    const std::int64_t direct = alignment_ ? std::ssize(piece) / *alignment_ * *alignment_ : 0;
    write(piece.substr(0, direct));
    if (direct < std::ssize(piece)) {
      set_direct_io(file_, false);
      write(piece.substr(direct));
      // This starts the writing of these pages, and drops the earlier ones that have been written.
      posix_fadvise(file_.number(), 0, 0, POSIX_FADV_DONTNEED);
    }
    written_ += std::ssize(piece);
    lock.unlock();
    grew_.notify_all();
  }

  void sync() {
    if (fsync(file_.number()) != 0) {
      cannot_write(path_);
    }
  }

 private:
  void write(std::string_view bytes) {
    if (!file_.write(bytes)) {
      cannot_write(path_);
    }
  }

  const std::string& path_;
  const Cancellation& cancellation_;
  Descriptor file_;
  std::optional<std::int64_t> alignment_;  // nothing without direct I/O
  std::mutex mutex_;
  std::condition_variable grew_;
  std::int64_t written_ = 0;
};

// One thread makes the next piece while the other writes.
class StateFileWriter final : public StateWriter {
 public:
  StateFileWriter(Cancellation& cancellation, std::int64_t largest_file_bytes)
      : cancellation_(cancellation) {
    for (IoBuffer& buffer : buffers_) {
      buffer = make_io_buffer(std::min(largest_file_bytes, state_piece_bytes), huge_page_bytes);
    }
  }

  void write(const std::string& path, std::int64_t bytes, const StatePattern& pattern) override {
    StateFile file(path, cancellation_);
    for_each_piece(cancellation_, bytes, state_piece_bytes, threads,
                   [&](int thread, std::int64_t offset, std::int64_t length) {
                     char* const piece = buffers_.at(thread).get();
                     pattern.fill(offset, {piece, piece + length});
                     file.write_in_turn(offset, {piece, piece + length});
                   });
    file.sync();
  }

 private:
  static constexpr int threads = 2;

  Cancellation& cancellation_;
  std::array<IoBuffer, threads> buffers_;
};

}  // namespace

std::unique_ptr<StateWriter> make_state_file_writer(Cancellation& cancellation,
                                                    std::int64_t largest_file_bytes) {
  return std::make_unique<StateFileWriter>(cancellation, largest_file_bytes);
}

}  // namespace gpubench::storage
