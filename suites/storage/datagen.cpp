#include "suites/storage/datagen.hpp"

#include <fmt/format.h>

#include <atomic>
#include <mutex>

#include <gpubench/detail/units.hpp>

#include "suites/storage/gather.hpp"
#include "suites/storage/layout.hpp"
#include "suites/storage/overrides.hpp"
#include "suites/storage/parallel.hpp"

namespace gpubench::storage {
namespace {

// A file of the right size is taken for an earlier run's. Any other is not ours to replace.
bool is_missing(const Store::SizeLookup& size_of, const fs::path& path, std::int64_t bytes) {
  const std::optional<std::int64_t> found = size_of(path);
  if (found && *found != bytes) {
    throw UsageError(
        fmt::format("{}: it has {} bytes where this dataset's has {}; remove it, or set another "
                    "dataset.data_folder",
                    path.string(), *found, bytes));
  }
  return !found;
}

struct Job {
  std::int64_t number;
  FileShape shape;
};

// This rank's files, in order.
class Jobs {
 public:
  Jobs(const Config& config, const Ranks& ranks)
      : shapes_(config), files_(config.files), ranks_(ranks) {}

  std::optional<Job> next() {
    const std::scoped_lock lock(mutex_);
    while (number_ < files_) {
      if (const Job job{number_++, shapes_.next()}; job.number % ranks_.count() == ranks_.own()) {
        return job;
      }
    }
    return std::nullopt;
  }

 private:
  std::mutex mutex_;
  FileShapes shapes_;
  std::int64_t number_ = 0;
  std::int64_t files_;
  const Ranks& ranks_;
};

class Generator {
 public:
  Generator(const Config& config, Store& store, const Ranks& ranks, Progress& progress)
      : config_(config), store_(store), ranks_(ranks), progress_(progress) {}

  Generated find_missing() {
    // Each file takes whole blocks, and so may its index.
    const double overhead = double{block_bytes} * (config_.is_tfrecord() ? 2 : 1);
    const double nominal =
        static_cast<double>(config_.files) *
        (static_cast<double>(config_.samples_per_file) * config_.record_bytes + overhead);
    if (const auto room = store_.space();
        room && nominal > 2 * static_cast<double>(room->capacity)) {
      store_.require_space(nominal);  // no need to look at each of so many
    }
    data_sizes_ = store_.sizes_under(train_folder(config_));
    if (config_.is_tfrecord()) {
      index_sizes_ = store_.sizes_under(index_folder(config_));
    }
    Generated local;
    Jobs jobs(config_, ranks_);
    while (const auto job = jobs.next()) {
      progress_.update(
          [&] { return fmt::format("looking for file {} of {}", job->number + 1, config_.files); });
      if (const auto bytes = file_bytes(config_, job->shape);
          is_missing(data_sizes_, data_file(config_, job->number), bytes)) {
        ++local.files;
        local.bytes += bytes;
      }
    }
    const Generated all{total_of(ranks_, local.files), total_of(ranks_, local.bytes)};
    store_.require_space(static_cast<double>(all.bytes) +
                         static_cast<double>(all.files) * overhead);
    return all;
  }

  void make_folders() {
    store_.make_folder(config_.root / "valid");
    for (std::int64_t number = 0; number < std::max<std::int64_t>(config_.subfolders, 1);
         ++number) {
      store_.make_folder(subfolder(config_, number));
    }
    if (config_.is_tfrecord()) {
      store_.make_folder(index_folder(config_));
    }
  }

  void write_missing(int threads, std::int64_t all_bytes) {
    const Clock::time_point start = Clock::now();
    Jobs jobs(config_, ranks_);
    const auto take_jobs = [&](std::int64_t /*thread*/) {
      while (const auto job = jobs.next()) {
        store_.cancellation().check();
        write(*job);
      }
    };
    in_parallel(store_.cancellation(), threads, take_jobs, [&] {
      progress_.update([&] {
        const auto bytes = static_cast<double>(written_ * ranks_.count());
        return fmt::format("written {} of {}, {}/s", bytes_text(bytes),
                           bytes_text(static_cast<double>(all_bytes)),
                           bytes_text(bytes / seconds_since(start)));
      });
    });
  }

 private:
  void write(const Job& job) {
    const fs::path path = data_file(config_, job.number);
    if (config_.is_tfrecord()) {
      write_index(index_folder(config_) / (path.filename().string() + ".idx"), job.shape);
    }
    if (const auto bytes = file_bytes(config_, job.shape); is_missing(data_sizes_, path, bytes)) {
      // Datasets of two counts may share a folder, and must not share their bytes.
      const std::uint64_t seed = config_.files * max_files + job.number;
      const std::unique_ptr<Writer> writer = store_.create(
          {.path = path, .bytes = bytes, .seed = seed, .on_written = [this](std::int64_t chunk) {
             written_ += chunk;
             store_.cancellation().check();
           }});
      write_data(config_, *writer, job.shape);
      writer->commit();
    }
  }

  void write_index(const fs::path& path, const FileShape& shape) {
    const std::string index = tfrecord::index(shape);
    if (is_missing(index_sizes_, path, std::ssize(index))) {
      const std::unique_ptr<Writer> writer = store_.create({path, std::ssize(index)});
      writer->append(index);
      writer->commit();
    }
  }

  const Config& config_;
  Store& store_;
  const Ranks& ranks_;
  Progress& progress_;
  Store::SizeLookup data_sizes_;
  Store::SizeLookup index_sizes_;
  std::atomic<std::int64_t> written_ = 0;
};

}  // namespace

Generated generate(const Config& config, Store& store, const Ranks& ranks, int threads,
                   Progress& progress) {
  Generator generator(config, store, ranks, progress);
  Generated generated = generator.find_missing();
  ranks.barrier();
  generator.make_folders();
  const Clock::time_point start = Clock::now();
  generator.write_missing(threads, generated.bytes);
  store.sync();
  generated.retries = total_of(ranks, store.retries());
  generated.seconds = seconds_since(start);
  return generated;
}

}  // namespace gpubench::storage
