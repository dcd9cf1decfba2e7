// One accelerator's reading threads for one epoch. What they read is checked and dropped.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "suites/storage/dataset.hpp"
#include "suites/storage/read_schedule.hpp"

namespace gpubench::storage {

// An epoch's samples, numbered in the same shuffled order on every host.
struct Samples {
  const Config& config;
  const Dataset& dataset;
  std::vector<std::uint32_t> order;  // of the files
  bool is_direct;
  bool evicts;  // each file, before it is opened
};

struct ReadTotals {
  std::int64_t samples = 0;  // that passed their checks
  std::int64_t bytes = 0;
};

class Loader {
 public:
  // Nothing is read before the first request_batch().
  Loader(const Samples& samples, const ReadSchedule& schedule, std::int64_t first_sample);
  Loader(const Loader&) = delete;
  ~Loader();

  void request_batch(std::int64_t step);

  // The time at which the requested batch was complete, or nothing after Progress::period. Rethrows
  // a reading thread's exception.
  std::optional<Clock::time_point> wait_for_batch();

  ReadTotals stop();

 private:
  struct ReadingThread {
    std::int64_t position = 0;  // of its next sample
    std::condition_variable may_read;
    std::unique_ptr<Reader> file;
    std::thread thread;
  };

  void read_samples(std::int64_t reader_number);
  bool wait_until_allowed(ReadingThread& reader);
  void finish_sample(ReadingThread& reader, std::int64_t next_position, std::int64_t bytes);

  const Samples& samples_;
  ReadSchedule schedule_;
  std::int64_t first_sample_;

  std::mutex mutex_;
  std::vector<ReadingThread> readers_;
  std::int64_t allowed_ = 0;
  std::int64_t batches_read_ = 0;
  std::deque<Clock::time_point> arrivals_;  // of those not yet taken
  std::condition_variable batch_ready_;
  std::exception_ptr failure_;
  bool is_stopped_ = false;
  ReadTotals totals_;
};

}  // namespace gpubench::storage
