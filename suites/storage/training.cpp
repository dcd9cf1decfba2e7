// All accelerators synchronise after each step, so a step ends one compute time after its last
// batch arrives. One thread can therefore keep time for all of a host's accelerators, and only
// their readers are threads of their own.
#include "suites/storage/training.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <cstring>
#include <map>
#include <random>

#include "suites/storage/gather.hpp"
#include "suites/storage/host_facts.hpp"
#include "suites/storage/loader.hpp"
#include "suites/storage/training_checkpoint.hpp"

namespace gpubench::storage {
namespace {

constexpr std::int64_t max_threads_per_host = 32768;
constexpr std::uint64_t shuffle_seed = 123;

// After a long sleep the core is in a deep idle state, and wakes hundreds of µs late. So a step's
// last 800 µs are slept in short pieces, and its last 80 are spun.
constexpr std::chrono::microseconds short_sleeps_from(800);
constexpr std::chrono::microseconds short_sleep(50);
constexpr std::chrono::microseconds spin_from(80);

HostUsage usage_so_far(const Store& store) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {.device_bytes = usage.ru_inblock * 512,
          .cpu_s = seconds(usage.ru_utime) + seconds(usage.ru_stime),
          .retries = store.retries()};
}

std::vector<std::uint32_t> shuffled_files(const Training& training, std::int64_t epoch) {
  std::vector<std::uint32_t> order(training.config.files);
  for (std::size_t i = 0; i < order.size(); ++i) {
    order[i] = i % training.dataset.files.size();
  }
  std::shuffle(order.begin(), order.end(), std::mt19937_64(shuffle_seed + epoch));
  return order;
}

CacheState cache_state(const Training& training) {
  const Dataset& dataset = training.dataset;
  return {dataset.store.medium_of(dataset.files.path(0)),
          training.cache.is_direct ? std::nullopt : dataset.store.cached_share(dataset.files)};
}

// A dataset that is read over again within an epoch would be cached by its first reading. A file of
// many samples is left alone, since other threads are reading it.
bool evicts_each_file(const Training& training) {
  return training.cache.evicts && training.dataset.files.size() < training.config.files &&
         training.config.samples_per_file == 1;
}

class EpochRun {
 public:
  EpochRun(const Training& training, std::int64_t number)
      : training_(training),
        number_(number),
        planned_steps_(std::min(training.max_steps,
                                steps_per_epoch(config_, training.accelerators, ranks_.count()))),
        samples_{config_, training.dataset, shuffled_files(training, number),
                 training.cache.is_direct, evicts_each_file(training)} {
    const ReadSchedule schedule(config_, planned_steps_);
    for (std::int64_t accelerator = ranks_.own(); accelerator < training.accelerators;
         accelerator += ranks_.count()) {
      loaders_.emplace_back(samples_, schedule, accelerator * schedule.samples());
    }
    waits_s_.reserve(planned_steps_ * loaders_.size());
  }

  void run(Epoch& epoch) {
    epoch.caches = gather_each(ranks_, cache_state(training_));
    ranks_.barrier();
    const HostUsage before = usage_so_far(training_.dataset.store);
    epoch.steps_taken = {};
    const Clock::time_point start = Clock::now();
    Clock::time_point now = start;
    for (; step_ < planned_steps_ && !is_out_of_time(start); ++step_) {
      compute_from(wait_for_batches(now));
      ranks_.barrier();
      now = Clock::now();
    }
    epoch.steps_taken.close();
    epoch.steps = step_;
    HostUsage usage{.seconds = Seconds(now - start).count()};
    for (Loader& loader : loaders_) {
      const ReadTotals totals = loader.stop();
      usage.samples += totals.samples;
      usage.bytes += totals.bytes;
    }
    const HostUsage after = usage_so_far(training_.dataset.store);
    usage.device_bytes = after.device_bytes - before.device_bytes;
    usage.cpu_s = after.cpu_s - before.cpu_s;
    usage.retries = after.retries - before.retries;
    gather_results(usage, epoch);
  }

 private:
  // AU needs two steps.
  bool is_out_of_time(Clock::time_point start) const {
    return training_.max_epoch_s && step_ >= 2 && seconds_since(start) > *training_.max_epoch_s;
  }

  void report_progress() {
    training_.progress.update([&] {
      return fmt::format("epoch {} of {}, step {} of {}", number_, config_.epochs, step_ + 1,
                         planned_steps_);
    });
  }

  // Returns the time at which the last of them arrived.
  Clock::time_point wait_for_batches(Clock::time_point asked) {
    for (Loader& loader : loaders_) {
      loader.request_batch(step_);
    }
    Clock::time_point latest = asked;
    for (Loader& loader : loaders_) {
      std::optional<Clock::time_point> arrival;
      while (!(arrival = loader.wait_for_batch())) {
        report_progress();
      }
      waits_s_.push_back(std::chrono::duration<float>(std::max(*arrival, asked) - asked).count());
      latest = std::max(latest, *arrival);
    }
    return latest;
  }

  void compute_from(Clock::time_point arrival) {
    const Clock::time_point end =
        arrival + std::chrono::ceil<Clock::duration>(Seconds(config_.compute_s));
    report_progress();
    for (Clock::duration left; (left = end - Clock::now()) > Clock::duration::zero();) {
      if (left > short_sleeps_from) {
        std::this_thread::sleep_for(
            std::min<Clock::duration>(left - short_sleeps_from, Progress::period));
        report_progress();
      } else if (left > spin_from) {
        std::this_thread::sleep_for(std::min<Clock::duration>(left - spin_from, short_sleep));
      }
    }
  }

  void gather_results(const HostUsage& usage, Epoch& epoch) const {
    epoch.hosts = gather_each(ranks_, usage);
    epoch.meminfo = ranks_.gather(read_meminfo());
    const std::vector<std::string> waits =
        ranks_.gather(bytes_of(waits_s_.data(), waits_s_.size()));
    epoch.waits_s.assign(training_.accelerators, std::vector<float>(step_));
    for (std::size_t host = 0; host < waits.size(); ++host) {
      const char* next = waits[host].data();
      for (std::int64_t step = 0; step < step_; ++step) {
        for (std::size_t accelerator = host; accelerator < epoch.waits_s.size();
             accelerator += waits.size()) {
          std::memcpy(&epoch.waits_s[accelerator][step], next, sizeof(float));
          next += sizeof(float);
        }
      }
    }
  }

  const Training& training_;
  const Config& config_ = training_.config;
  const Ranks& ranks_ = training_.ranks;
  std::int64_t number_;
  std::int64_t planned_steps_;
  std::int64_t step_ = 0;
  Samples samples_;
  std::deque<Loader> loaders_;
  std::vector<float> waits_s_;  // by step, then by this host's accelerators
};

}  // namespace

std::int64_t steps_per_epoch(const Config& config, std::int64_t accelerators, int hosts) {
  const std::int64_t samples = config.files * config.samples_per_file;
  if (samples < config.batch * accelerators) {
    throw UsageError(
        fmt::format("{} samples are too few for one batch of {} on each of {} accelerators; raise "
                    "dataset.num_files_train",
                    samples, config.batch, accelerators));
  }
  const std::int64_t threads =
      (accelerators + hosts - 1) / hosts * ReadSchedule(config, 1).readers();
  if (threads > max_threads_per_host) {
    throw UsageError(fmt::format(
        "a host would need {} reading threads, and the limit is {}; use more hosts{}", threads,
        max_threads_per_host,
        config.window > 1 ? ", or a smaller storage.storage_options.prefetch_window" : ""));
  }
  return samples / config.batch / accelerators;
}

PageCacheUse page_cache_use(const Config& config, PageCacheUse asked) {
  if (is_s3(config.root)) {
    return {.is_direct = true};
  }
  return {asked.is_direct || config.asks_for_direct_io, asked.evicts};
}

RunRecord begin_record(const Training& training) {
  RunRecord record{.accelerators = training.accelerators,
                   .is_direct = training.cache.is_direct,
                   .evicts = training.cache.evicts,
                   .dataset_files = training.dataset.files.size(),
                   .has_results_beside_data = training.has_results_beside_data};
  const std::vector<HostFacts> processes = gather_host_facts(training.ranks);
  std::map<std::string, std::int64_t> accelerators_by_host;
  for (int process = 0; const HostFacts& host : processes) {
    if (!accelerators_by_host.contains(host.name)) {
      record.memory_bytes += host.memory_gib() * 0x1p30;
    }
    accelerators_by_host[host.name] +=
        share_of(training.accelerators, process++, training.ranks.count());
  }
  record.has_equal_hosts = std::ranges::all_of(accelerators_by_host, [&](const auto& host) {
    return host.second == accelerators_by_host.begin()->second;
  });
  return record;
}

RunRecord train(const Training& training) {
  prctl(PR_SET_TIMERSLACK, 1);  // in ns; Linux otherwise wakes a sleeper up to 50 µs late
  if (training.ranks.is_first()) {
    refuse_sparse_files(training.config, training.dataset,
                        training.cache.is_direct || training.cache.evicts, training.progress);
  }
  RunRecord record = begin_record(training);
  for (std::int64_t number = 1; number <= training.config.epochs; ++number) {
    if (training.cache.evicts) {
      training.dataset.evict();
    }
    Epoch& epoch = record.epochs.emplace_back();
    EpochRun(training, number).run(epoch);
    if (training.ranks.is_first()) {
      checkpoint_if_due(training.config, number, epoch, training.progress);
    }
    training.ranks.barrier();
    epoch.whole.close();
  }
  record.whole.close();
  return record;
}

}  // namespace gpubench::storage
