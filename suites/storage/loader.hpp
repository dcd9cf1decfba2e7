// One accelerator's reading threads for one epoch. What they read is checked and dropped.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "suites/storage/dataset.hpp"
#include "suites/storage/file_reader.hpp"
#include "suites/storage/schedule.hpp"

namespace gpubench::storage {

// An epoch's samples, numbered in the same shuffled order on every host.
struct Samples {
  const Config& config;
  const FileList& files;
  std::vector<std::uint32_t> order;  // of the files
  bool is_direct;
};

struct Traffic {
  std::int64_t samples = 0;  // whose checksums held
  std::int64_t bytes = 0;
};

class Loader {
 public:
  // Nothing is read before the first ask().
  Loader(const Samples& samples, const Schedule& schedule, std::int64_t first_sample);
  Loader(const Loader&) = delete;
  ~Loader() { stop(); }

  void ask(std::int64_t step);

  // When the batch that was asked for had all been read, or nothing after Ticker::period.
  // Throws what a thread met with.
  std::optional<Clock::time_point> take();

  Traffic stop();

 private:
  struct Lane {
    std::int64_t position = 0;  // of its next sample
    std::condition_variable may_go_on;
    std::optional<FileReader> file;
    std::thread thread;
  };

  void read_share(std::int64_t lane_number);
  bool wait_for_room(Lane& lane);
  void deliver(Lane& lane, std::int64_t next_position, std::int64_t bytes);

  const Samples& samples_;
  Schedule schedule_;
  std::int64_t first_sample_;

  std::mutex mutex_;
  std::vector<Lane> lanes_;
  std::int64_t allowed_ = 0;
  std::int64_t batches_read_ = 0;
  std::deque<Clock::time_point> arrivals_;  // of those not yet taken
  std::condition_variable has_news_;
  std::exception_ptr failure_;
  bool is_stopped_ = false;
  Traffic traffic_;
};

}  // namespace gpubench::storage
