#include "suites/storage/loader.hpp"

#include <gpubench/error.hpp>

#include "suites/storage/layout.hpp"
#include "suites/storage/page_cache.hpp"

namespace gpubench::storage {
namespace {

// For consecutive numbers, since a tfrecord file stays open between its records.
void read_sample(const Samples& samples, std::int64_t number, bool is_first, Reader& file) {
  const Config& config = samples.config;
  const auto open = [&](std::int64_t index, FirstRead first) {
    std::string path = samples.dataset.files.path(samples.order[index]);
    if (samples.evicts) {
      evict_file(path);
    }
    file.open(std::move(path), first);
  };
  if (config.is_npz()) {
    open(number % std::ssize(samples.order), last_block);
    npz::read(file);
    return;
  }
  if (config.is_jpeg()) {
    const std::int64_t side = config.record_deviation == 0 ? nominal_side(config) : 1;
    open(number, {});
    jpeg::read(file, side * side);
    return;
  }
  const std::int64_t count = config.samples_per_file;
  if (is_first || number % count == 0) {
    // Where a later record lies depends on the file's size.
    open(number / count, number % count == 0 ? FirstRead{} : last_block);
  }
  tfrecord::read(file, number % count, count);
}

}  // namespace

Loader::Loader(const Samples& samples, const ReadSchedule& schedule, std::int64_t first_sample)
    : samples_(samples),
      schedule_(schedule),
      first_sample_(first_sample),
      readers_(schedule.readers()) {
  const ReadOptions options{.transfer_bytes = samples.config.transfer_bytes(samples.is_direct),
                            .is_direct = samples.is_direct,
                            .looks_at_bytes = !samples.config.is_jpeg()};
  for (std::int64_t reader = 0; reader < schedule.readers(); ++reader) {
    readers_[reader].position = schedule.position(reader, 0);
    readers_[reader].file = samples.dataset.store.make_reader(options);
  }
  try {
    for (std::int64_t reader = 0; reader < schedule.readers(); ++reader) {
      readers_[reader].thread = std::thread(&Loader::read_samples, this, reader);
    }
  } catch (const std::system_error& error) {
    stop();
    throw MachineError("a reading thread cannot be started (" + error.code().message() +
                       "); use more hosts, or fewer reader.read_threads");
  }
}

Loader::~Loader() {
  if (std::uncaught_exceptions() > 0) {
    samples_.dataset.store.cancellation().cancel();  // or each thread would wait for its server
  }
  stop();
}

void Loader::request_batch(std::int64_t step) {
  std::vector<ReadingThread*> freed;
  {
    const std::scoped_lock lock(mutex_);
    const std::int64_t before = std::exchange(allowed_, schedule_.allowed_at(step));
    for (ReadingThread& reader : readers_) {
      if (reader.position >= before && reader.position < allowed_) {
        freed.push_back(&reader);
      }
    }
  }
  for (ReadingThread* reader : freed) {
    reader->may_read.notify_one();
  }
}

std::optional<Clock::time_point> Loader::wait_for_batch() {
  std::unique_lock lock(mutex_);
  if (!batch_ready_.wait_for(lock, Progress::period,
                             [&] { return failure_ || !arrivals_.empty(); })) {
    return std::nullopt;
  }
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  const Clock::time_point arrival = arrivals_.front();
  arrivals_.pop_front();
  return arrival;
}

ReadTotals Loader::stop() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
  }
  for (ReadingThread& reader : readers_) {
    reader.may_read.notify_one();
    if (reader.thread.joinable()) {
      reader.thread.join();
    }
  }
  return totals_;
}

void Loader::read_samples(std::int64_t reader_number) {
  ReadingThread& reader = readers_[reader_number];
  const std::int64_t first = first_sample_ + schedule_.first_of(reader_number);
  try {
    Reader& file = *reader.file;
    for (std::int64_t done = 0; wait_until_allowed(reader); ++done) {
      const std::int64_t bytes_before = file.bytes_read();
      read_sample(samples_, first + done, done == 0, file);
      finish_sample(reader, schedule_.position(reader_number, done + 1),
                    file.bytes_read() - bytes_before);
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = failure_ ? failure_ : std::current_exception();
    batch_ready_.notify_one();
  }
}

bool Loader::wait_until_allowed(ReadingThread& reader) {
  std::unique_lock lock(mutex_);
  if (reader.position >= schedule_.samples()) {
    return false;
  }
  reader.may_read.wait(lock, [&] { return is_stopped_ || reader.position < allowed_; });
  return !is_stopped_;
}

void Loader::finish_sample(ReadingThread& reader, std::int64_t next_position, std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  reader.position = next_position;
  ++totals_.samples;
  totals_.bytes += bytes;
  const std::int64_t all_read_below =
      std::ranges::min_element(readers_, {}, &ReadingThread::position)->position;
  while (batches_read_ * samples_.config.batch < schedule_.samples() &&
         schedule_.needed_for(batches_read_) <= all_read_below) {
    ++batches_read_;
    arrivals_.push_back(Clock::now());
    batch_ready_.notify_one();
  }
}

}  // namespace gpubench::storage
