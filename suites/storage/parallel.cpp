#include "suites/storage/parallel.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace gpubench::storage {
namespace {

class ThreadGroup {
 public:
  explicit ThreadGroup(Cancellation& cancellation) : cancellation_(cancellation) {}

  void start(const std::function<void(std::int64_t)>& work, std::int64_t number) {
    try {
      threads_.emplace_back([this, &work, number] {
        guarded([&] { work(number); });
        const std::scoped_lock lock(mutex_);
        ++ended_;
        one_ended_.notify_one();
      });
    } catch (const std::system_error& error) {
      throw MachineError("a thread cannot be started (" + error.code().message() +
                         "); use more hosts");
    }
  }

  bool ends_within_a_period() {
    std::unique_lock lock(mutex_);
    return one_ended_.wait_for(lock, Progress::period, [&] { return ended_ == threads_.size(); });
  }

  // Keeps the first exception that has a cause of its own.
  void guarded(const std::function<void()>& work) {
    try {
      work();
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): finish() throws it again
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = failure_ ? failure_ : std::current_exception();
      cancellation_.cancel();
    }
  }

  void finish() {
    threads_.clear();
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    cancellation_.check();
  }

 private:
  Cancellation& cancellation_;
  std::mutex mutex_;
  std::condition_variable one_ended_;
  std::size_t ended_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace

void in_parallel(Cancellation& cancellation, std::int64_t count,
                 const std::function<void(std::int64_t)>& work,
                 const std::function<void()>& while_waiting) {
  ThreadGroup group(cancellation);
  group.guarded([&] {
    for (std::int64_t number = 0; number < count; ++number) {
      group.start(work, number);
    }
    while (while_waiting && !group.ends_within_a_period()) {
      while_waiting();
    }
  });
  group.finish();
}

void for_each_piece(
    Cancellation& cancellation, std::int64_t file_bytes, std::int64_t piece_bytes, int threads,
    const std::function<void(int thread, std::int64_t offset, std::int64_t bytes)>& work) {
  std::atomic<std::int64_t> next = 0;
  const auto take_pieces = [&](std::int64_t thread) {
    for (std::int64_t offset = 0; (offset = next.fetch_add(piece_bytes)) < file_bytes;) {
      cancellation.check();
      work(static_cast<int>(thread), offset, std::min(piece_bytes, file_bytes - offset));
    }
  };
  const std::int64_t pieces = (file_bytes + piece_bytes - 1) / piece_bytes;
  if (pieces == 1) {
    take_pieces(0);
  } else {
    in_parallel(cancellation, std::min<std::int64_t>(threads, pieces), take_pieces);
  }
}

}  // namespace gpubench::storage
