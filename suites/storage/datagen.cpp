#include "suites/storage/datagen.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>
#include <mutex>

#include <gpubench/detail/units.hpp>

#include "suites/storage/file_system.hpp"
#include "suites/storage/layout.hpp"
#include "suites/storage/overrides.hpp"

namespace gpubench::storage {
namespace {

// A file of the right size is taken for an earlier run's. Any other is not ours to replace.
bool is_missing(const fs::path& path, std::int64_t bytes) {
  std::error_code absent;
  const auto found = static_cast<std::int64_t>(fs::file_size(path, absent));
  if (!absent && found != bytes) {
    throw UsageError(
        fmt::format("{}: it has {} bytes where this dataset's has {}; remove it, or set another "
                    "dataset.data_folder",
                    path.string(), found, bytes));
  }
  return static_cast<bool>(absent);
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

std::int64_t total_of(const Ranks& ranks, std::int64_t local) {
  std::int64_t total = 0;
  for (const std::string& part : ranks.gather(std::to_string(local))) {
    total += std::stoll(part);
  }
  return total;
}

Generated find_missing(const Config& config, const Ranks& ranks, Progress& progress) {
  // Each file takes whole blocks, and so may its index.
  const double overhead = double{block_bytes} * (config.is_npz() ? 1 : 2);
  const double nominal =
      static_cast<double>(config.files) *
      (static_cast<double>(config.samples_per_file) * config.record_bytes + overhead);
  if (nominal > 2 * static_cast<double>(space_in(config.root).capacity)) {
    require_space(config.root, nominal);  // no need to look at each of so many
  }
  Generated local;
  Jobs jobs(config, ranks);
  while (const auto job = jobs.next()) {
    progress.update(
        [&] { return fmt::format("looking for file {} of {}", job->number + 1, config.files); });
    if (const auto bytes = file_bytes(config, job->shape);
        is_missing(data_file(config, job->number), bytes)) {
      ++local.files;
      local.bytes += bytes;
    }
  }
  const Generated all{total_of(ranks, local.files), total_of(ranks, local.bytes)};
  require_space(config.root,
                static_cast<double>(all.bytes) + static_cast<double>(all.files) * overhead);
  return all;
}

void make_folders(const Config& config) {
  make_folder(config.root / "valid");
  for (std::int64_t number = 0; number < std::max<std::int64_t>(config.subfolders, 1); ++number) {
    make_folder(subfolder(config, number));
  }
  if (!config.is_npz()) {
    make_folder(index_folder(config));
  }
}

class Writers {
 public:
  Writers(const Config& config, const Ranks& ranks) : config_(config), jobs_(config, ranks) {}
  ~Writers() { is_stopped_ = true; }

  void start() {
    threads_.push_back(std::async(std::launch::async, [this] {
      try {
        for (auto job = jobs_.next(); job && !is_stopped_; job = jobs_.next()) {
          write(*job);
        }
      } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): another thread has the cause
      } catch (...) {
        is_stopped_ = true;
        throw;
      }
    }));
  }

  void finish(const std::function<void(std::int64_t bytes)>& while_waiting) {
    for (std::future<void>& thread : threads_) {
      while (thread.wait_for(Progress::period) != std::future_status::ready) {
        while_waiting(written_);
      }
      thread.get();
    }
  }

 private:
  struct Stopped {};

  void write(const Job& job) {
    const fs::path path = data_file(config_, job.number);
    if (!config_.is_npz()) {
      const fs::path index_path = index_folder(config_) / (path.filename().string() + ".idx");
      if (const std::string index = tfrecord::index(job.shape);
          is_missing(index_path, std::ssize(index))) {
        write_file(index_path, index);
      }
    }
    if (is_missing(path, file_bytes(config_, job.shape))) {
      AtomicFile file(path);
      // Datasets of two counts may share a folder, and must not share their bytes.
      const std::uint64_t seed = config_.files * max_files + job.number;
      FileWriter writer(file.descriptor(), path, seed, [this](std::int64_t bytes) {
        written_ += bytes;
        if (is_stopped_) {
          throw Stopped{};
        }
      });
      write_data(config_, writer, job.shape);
      writer.flush();
      file.commit();
    }
  }

  const Config& config_;
  Jobs jobs_;
  std::atomic<bool> is_stopped_ = false;
  std::atomic<std::int64_t> written_ = 0;
  std::vector<std::future<void>> threads_;  // last, since its end waits for them
};

}  // namespace

Generated generate(const Config& config, const Ranks& ranks, int threads, Progress& progress) {
  Generated generated = find_missing(config, ranks, progress);
  ranks.barrier();
  make_folders(config);
  const Clock::time_point start = Clock::now();
  Writers writers(config, ranks);
  for (int thread = 0; thread < threads; ++thread) {
    writers.start();
  }
  writers.finish([&](std::int64_t local_bytes) {
    progress.update([&] {
      const auto bytes = static_cast<double>(local_bytes * ranks.count());
      return fmt::format("written {} of {}, {}/s", bytes_text(bytes),
                         bytes_text(static_cast<double>(generated.bytes)),
                         bytes_text(bytes / seconds_since(start)));
    });
  });
  sync_file_system(config.root);
  ranks.barrier();
  generated.seconds = seconds_since(start);
  return generated;
}

}  // namespace gpubench::storage
