// Which of an accelerator's samples each of its reading threads takes in an epoch, and how far
// ahead of the steps they may be. A sample's position is its place in the order of use.
#pragma once

#include <algorithm>

#include "suites/storage/config.hpp"

namespace gpubench::storage {

class Schedule {
 public:
  Schedule(const Config& config, std::int64_t steps)
      : batch_(config.batch),
        samples_(steps * batch_),
        lanes_(std::max<std::int64_t>(config.read_threads, 1)),
        turn_(config.is_pytorch ? batch_ : 1),
        shuffled_(config.shuffle_buffer - 1) {
    if (!config.is_pytorch) {
      ahead_ = shuffled_ + config.prefetch * batch_ + lanes_;  // and one in each open file
    } else if (config.read_threads > 0) {
      const std::int64_t for_each =
          config.prefetch == 0 ? 2 : (config.prefetch + lanes_ - 1) / lanes_;
      ahead_ = lanes_ * for_each * batch_;
    }
  }

  std::int64_t samples() const { return samples_; }
  std::int64_t lanes() const { return lanes_; }

  // A lane reads a run of the accelerator's share, so that it goes through its files in order.
  std::int64_t first_of(std::int64_t lane) const {
    const std::int64_t turns = samples_ / turn_;
    return (lane * (turns / lanes_) + std::min(lane, turns % lanes_)) * turn_;
  }

  // Of the sample after the `done` that the lane has read. At its end, samples() or more.
  std::int64_t position(std::int64_t lane, std::int64_t done) const {
    return (done / turn_ * lanes_ + lane) * turn_ + done % turn_;
  }

  // A step's batch is there when all positions below this are read.
  std::int64_t needed_for(std::int64_t step) const {
    return std::min((step + 1) * batch_ + shuffled_, samples_);
  }

  // Once a step has asked for its batch, positions below this may be read.
  std::int64_t allowed_at(std::int64_t step) const { return (step + 1) * batch_ + ahead_; }

 private:
  std::int64_t batch_;
  std::int64_t samples_;
  std::int64_t lanes_;
  std::int64_t turn_;  // samples in a row that go to one lane
  std::int64_t shuffled_;
  std::int64_t ahead_ = 0;
};

}  // namespace gpubench::storage
