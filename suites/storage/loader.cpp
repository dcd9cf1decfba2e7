#include "suites/storage/loader.hpp"

#include <gpubench/error.hpp>

#include "suites/storage/formats.hpp"

namespace gpubench::storage {
namespace {

// For consecutive numbers, since a tfrecord file stays open between its records.
void read_sample(const Samples& samples, std::int64_t number, bool is_first, FileReader& file) {
  const auto open = [&](std::int64_t place) {
    file.open(samples.files.path(samples.order[place]));
  };
  if (samples.config.is_npz()) {
    open(number % std::ssize(samples.order));
    npz::read(file);
    return;
  }
  const std::int64_t count = samples.config.samples_per_file;
  if (is_first || number % count == 0) {
    open(number / count);
  }
  tfrecord::read(file, number % count, count);
}

}  // namespace

Loader::Loader(const Samples& samples, const Schedule& schedule, std::int64_t first_sample)
    : samples_(samples),
      schedule_(schedule),
      first_sample_(first_sample),
      lanes_(schedule.lanes()) {
  for (std::int64_t lane = 0; lane < schedule.lanes(); ++lane) {
    lanes_[lane].position = schedule.position(lane, 0);
    lanes_[lane].file.emplace(samples.config.transfer_bytes(samples.is_direct), samples.is_direct);
  }
  try {
    for (std::int64_t lane = 0; lane < schedule.lanes(); ++lane) {
      lanes_[lane].thread = std::thread(&Loader::read_share, this, lane);
    }
  } catch (const std::system_error& error) {
    stop();
    throw MachineError("a reading thread cannot be started (" + error.code().message() +
                       "); use more hosts, or fewer reader.read_threads");
  }
}

void Loader::ask(std::int64_t step) {
  std::vector<Lane*> freed;
  {
    const std::scoped_lock lock(mutex_);
    const std::int64_t before = std::exchange(allowed_, schedule_.allowed_at(step));
    for (Lane& lane : lanes_) {
      if (lane.position >= before && lane.position < allowed_) {
        freed.push_back(&lane);
      }
    }
  }
  for (Lane* lane : freed) {
    lane->may_go_on.notify_one();
  }
}

std::optional<Clock::time_point> Loader::take() {
  std::unique_lock lock(mutex_);
  if (!has_news_.wait_for(lock, Ticker::period, [&] { return failure_ || !arrivals_.empty(); })) {
    return std::nullopt;
  }
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  const Clock::time_point arrival = arrivals_.front();
  arrivals_.pop_front();
  return arrival;
}

Traffic Loader::stop() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
  }
  for (Lane& lane : lanes_) {
    lane.may_go_on.notify_one();
    if (lane.thread.joinable()) {
      lane.thread.join();
    }
  }
  return traffic_;
}

void Loader::read_share(std::int64_t lane_number) {
  Lane& lane = lanes_[lane_number];
  const std::int64_t first = first_sample_ + schedule_.first_of(lane_number);
  try {
    FileReader& file = *lane.file;
    for (std::int64_t done = 0; wait_for_room(lane); ++done) {
      const std::int64_t bytes_before = file.bytes_read();
      read_sample(samples_, first + done, done == 0, file);
      deliver(lane, schedule_.position(lane_number, done + 1), file.bytes_read() - bytes_before);
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = failure_ ? failure_ : std::current_exception();
    has_news_.notify_one();
  }
}

bool Loader::wait_for_room(Lane& lane) {
  std::unique_lock lock(mutex_);
  if (lane.position >= schedule_.samples()) {
    return false;
  }
  lane.may_go_on.wait(lock, [&] { return is_stopped_ || lane.position < allowed_; });
  return !is_stopped_;
}

void Loader::deliver(Lane& lane, std::int64_t next_position, std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  lane.position = next_position;
  ++traffic_.samples;
  traffic_.bytes += bytes;
  const std::int64_t all_read_below =
      std::ranges::min_element(lanes_, {}, &Lane::position)->position;
  while (batches_read_ * samples_.config.batch < schedule_.samples() &&
         schedule_.needed_for(batches_read_) <= all_read_below) {
    ++batches_read_;
    arrivals_.push_back(Clock::now());
    has_news_.notify_one();
  }
}

}  // namespace gpubench::storage
