#include "suites/storage/validity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <gpubench/detail/units.hpp>

#include "suites/storage/read_schedule.hpp"

namespace gpubench::storage {
namespace {

using Problem = std::optional<std::string>;

constexpr std::int64_t min_steps_of_any_loader = 50;
constexpr std::int64_t times_read_ahead = 5;
constexpr double max_cached_share = 0.1;

double ratio(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

// By the mean, since one stall may cut one of the quick run's epochs short.
Problem too_few_steps(const Config& config, const RunRecord& record) {
  std::int64_t steps = 0;
  for (const Epoch& epoch : record.epochs) {
    steps += epoch.steps;
  }
  steps /= std::ssize(record.epochs);
  const std::int64_t needed = min_valid_steps(config);
  if (steps >= needed) {
    return std::nullopt;
  }
  const std::int64_t files =
      (needed * config.batch * record.accelerators - 1) / config.samples_per_file + 1;
  return fmt::format(
      "an epoch has only {} steps and needs {}, since AU leaves out what is read ahead during the "
      "first; {}",
      steps, needed,
      files > config.files ? fmt::format("raise dataset.num_files_train to {}", files)
                           : "the storage was too slow to give that many in the time");
}

Problem samples_too_short(const Config& config, const RunRecord& record) {
  const HostUsage total = record.total();
  const double per_sample = ratio(total.bytes, total.samples);
  if (per_sample >= min_record_share * config.record_bytes) {
    return std::nullopt;
  }
  return fmt::format(
      "the samples hold {} where dataset.record_length is {}, so AU and MB/second flatter the "
      "storage; make the dataset again with these settings",
      bytes_text(per_sample), bytes_text(config.record_bytes));
}

// The files that one host's reads in an epoch amount to. Each sample of an npz file reads it all.
double files_read(const Config& config, const HostUsage& usage) {
  return ratio(usage.samples, config.is_npz() ? 1 : config.samples_per_file);
}

// The share of one host's buffered reads in an epoch that the page cache is known to have served.
// That the device reported none is no evidence, except on a local disk.
double known_cached_share(const Config& config, const RunRecord& record, std::size_t epoch,
                          std::size_t host, bool fits_in_memory) {
  const HostUsage& usage = record.epochs[epoch].hosts[host];
  const CacheState& cache = record.epochs[epoch].caches[host];
  if (usage.bytes == 0) {
    return 0;
  }
  const double not_from_device = std::max(0.0, 1 - ratio(usage.device_bytes, usage.bytes));
  if (!cache.share && cache.medium == Medium::local_disk) {
    return not_from_device;
  }
  const bool is_left_by_last_epoch = fits_in_memory && epoch > 0 && !record.evicts;
  const double at_start = cache.share.value_or(is_left_by_last_epoch ? 1 : 0);
  const double read_once =
      fits_in_memory
          ? std::min(1.0, static_cast<double>(record.dataset_files) / files_read(config, usage))
          : 1;
  return std::min(not_from_device, 1 - (1 - at_start) * read_once);
}

Problem served_from_memory(const Config& config, const RunRecord& record) {
  // Such a file system accepts O_DIRECT, but its files are the page cache.
  if (std::ranges::count(record.epochs.front().caches, Medium::memory, &CacheState::medium) > 0) {
    return "the page cache served all of the reads, since the dataset's file system lies in "
           "memory; put the dataset on the storage to be measured";
  }
  const double file_bytes = config.record_bytes * static_cast<double>(config.samples_per_file);
  const double dataset_bytes = file_bytes * static_cast<double>(record.dataset_files);
  // MLPerf rounds its count of files down.
  if (record.is_direct || dataset_bytes + file_bytes >= times_memory * record.memory_bytes) {
    return std::nullopt;
  }
  double cached_bytes = 0;
  for (std::size_t epoch = 0; epoch < record.epochs.size(); ++epoch) {
    for (std::size_t host = 0; host < record.epochs[epoch].hosts.size(); ++host) {
      cached_bytes +=
          static_cast<double>(record.epochs[epoch].hosts[host].bytes) *
          known_cached_share(config, record, epoch, host, dataset_bytes < record.memory_bytes);
    }
  }
  const double share = cached_bytes / static_cast<double>(record.total().bytes);
  if (share <= max_cached_share) {
    return std::nullopt;
  }
  return fmt::format(
      "the page cache served {:.0f}% of the reads, so this measures memory and not the storage; "
      "use direct I/O{} or the dataset that datasize asks for",
      100 * share, record.evicts ? "" : ", eviction before each epoch,");
}

}  // namespace

std::int64_t min_valid_steps(const Config& config) {
  return std::max(min_steps_of_any_loader,
                  times_read_ahead * ReadSchedule(config, 1).batches_read_ahead());
}

bool is_bound_by_v3(const Config& config) {
  return config.rules == Rules::v3 && (config.category == "closed" || config.category == "open");
}

std::vector<std::string> broken_rules(const Config& config, const RunRecord& record) {
  std::vector<std::string> broken;
  if (!is_bound_by_v3(config)) {
    return broken;
  }
  const std::int64_t samples = std::max<std::int64_t>(
      min_rule_steps * config.batch * record.accelerators,
      std::llround(std::ceil(times_memory * record.memory_bytes / config.record_bytes)));
  if (const std::int64_t files = (samples - 1) / config.samples_per_file + 1;
      config.files < files) {
    broken.push_back(fmt::format(
        "v3.0 asks for {} steps an epoch and {} times the hosts' memory of {}, and {} files are "
        "too few; raise dataset.num_files_train to {}, or use --category scaled",
        min_rule_steps, times_memory, bytes_text(record.memory_bytes), config.files, files));
  }
  if (!record.has_equal_hosts) {
    broken.emplace_back("v3.0 asks for as many accelerators on each host as on the others");
  }
  if (record.has_results_beside_data) {
    broken.emplace_back("v3.0 asks for --results-dir on another file system than the dataset");
  }
  if (record.is_direct && !is_s3(config.root) && config.category == "closed" &&
      config.model != "unet3d") {
    broken.emplace_back(
        "v3.0's closed category has direct I/O for unet3d alone; read buffered, or use the open "
        "category");
  }
  return broken;
}

std::vector<std::string> validity_problems(const Config& config, const RunRecord& record) {
  std::vector<std::string> problems = broken_rules(config, record);
  for (const auto find : {served_from_memory, samples_too_short, too_few_steps}) {
    if (Problem problem = find(config, record)) {
      problems.push_back(std::move(*problem));
    }
  }
  return problems;
}

std::vector<std::string> checkpoint_problems(const std::vector<CacheState>& caches) {
  for (const CacheState& cache : caches) {
    if (cache.medium == Medium::memory) {
      return {"the folder's file system lies in memory; name one on the storage to be measured"};
    }
    if (cache.share > max_cached_share) {
      return {
          fmt::format("the page cache kept {:.0f}% of the checkpoints after eviction, so the reads "
                      "may measure memory and not the storage",
                      100 * *cache.share)};
    }
  }
  return {};
}

}  // namespace gpubench::storage
