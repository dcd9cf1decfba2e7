// Which of an accelerator's samples each of its reading threads takes in an epoch, and how far
// ahead of the steps they may be. A sample's position is its place in the order of use. Where a
// thread of the original keeps a window of objects in flight, each of those has a reader here.
#pragma once

#include <algorithm>

#include "suites/storage/config.hpp"

namespace gpubench::storage {

class ReadSchedule {
 public:
  ReadSchedule(const Config& config, std::int64_t steps)
      : batch_(config.batch),
        samples_(steps * batch_),
        readers_(std::max<std::int64_t>(config.read_threads, 1) * config.window),
        run_length_(config.is_pytorch && config.window == 1 ? batch_ : 1),
        shuffle_lag_(config.shuffle_buffer - 1) {
    if (!config.is_pytorch) {
      read_ahead_ =
          shuffle_lag_ + config.prefetch * batch_ + readers_;  // and one in each open file
    } else if (config.read_threads > 0) {
      const std::int64_t threads = config.read_threads;
      const std::int64_t batches_per_thread =
          config.prefetch == 0 ? 2 : (config.prefetch + threads - 1) / threads;
      read_ahead_ = threads * batches_per_thread * batch_;
    }
    if (config.is_pytorch && config.window > 1) {
      read_ahead_ += readers_;
    }
  }

  std::int64_t samples() const { return samples_; }
  std::int64_t readers() const { return readers_; }
  std::int64_t batches_read_ahead() const { return (read_ahead_ + batch_ - 1) / batch_; }

  // A reader takes consecutive samples of the accelerator's share, so that it goes through its
  // files in order. This is the first of them.
  std::int64_t first_of(std::int64_t reader) const {
    const std::int64_t runs = samples_ / run_length_;
    return (reader * (runs / readers_) + std::min(reader, runs % readers_)) * run_length_;
  }

  // Of the reader's next sample, after it has read `done`. samples() or more once it has finished.
  std::int64_t position(std::int64_t reader, std::int64_t done) const {
    return (done / run_length_ * readers_ + reader) * run_length_ + done % run_length_;
  }

  // A step's batch is there when all positions below this are read.
  std::int64_t needed_for(std::int64_t step) const {
    return std::min((step + 1) * batch_ + shuffle_lag_, samples_);
  }

  // Once a step has asked for its batch, positions below this may be read.
  std::int64_t allowed_at(std::int64_t step) const { return (step + 1) * batch_ + read_ahead_; }

 private:
  std::int64_t batch_;
  std::int64_t samples_;
  std::int64_t readers_;
  std::int64_t run_length_;  // samples in a row that go to one reader
  std::int64_t shuffle_lag_;
  std::int64_t read_ahead_ = 0;
};

}  // namespace gpubench::storage
