// The barrier makes a step end when its latest batch has been computed on. So one thread keeps time
// for all of a host's accelerators, and only their readers are threads of their own.
#include "suites/storage/training.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <cstring>
#include <random>

#include "suites/storage/checkpoint.hpp"
#include "suites/storage/file_system.hpp"
#include "suites/storage/host_facts.hpp"
#include "suites/storage/loader.hpp"

namespace gpubench::storage {
namespace {

constexpr std::int64_t most_threads_per_host = 32768;
constexpr std::uint64_t shuffle_seed = 123;

// A long sleep lets the core fall so deeply asleep that it wakes hundreds of µs late. So the end is
// approached in naps, and the last of it is spun through.
constexpr std::chrono::microseconds nap_from(800);
constexpr std::chrono::microseconds nap(50);
constexpr std::chrono::microseconds spin_from(80);

Effort usage_so_far() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {.device_bytes = usage.ru_inblock * 512,
          .cpu_s = seconds(usage.ru_utime) + seconds(usage.ru_stime)};
}

std::vector<std::uint32_t> shuffled_files(const Training& training, std::int64_t epoch) {
  std::vector<std::uint32_t> order(training.config.files);
  for (std::size_t place = 0; place < order.size(); ++place) {
    order[place] = place % training.dataset.files.size();
  }
  std::shuffle(order.begin(), order.end(), std::mt19937_64(shuffle_seed + epoch));
  return order;
}

template <class T>
std::string_view bytes_of(const T* items, std::size_t count) {
  return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

class EpochRun {
 public:
  EpochRun(const Training& training, std::int64_t number)
      : training_(training),
        number_(number),
        planned_steps_(std::min(training.most_steps,
                                steps_per_epoch(config_, training.accelerators, ranks_.count()))),
        samples_{config_, training.dataset.files, shuffled_files(training, number),
                 training.is_direct} {
    const Schedule schedule(config_, planned_steps_);
    for (std::int64_t own = ranks_.own(); own < training.accelerators; own += ranks_.count()) {
      loaders_.emplace_back(samples_, schedule, own * schedule.samples());
    }
    waits_s_.reserve(planned_steps_ * loaders_.size());
  }

  void run(Epoch& epoch) {
    ranks_.barrier();
    const Effort before = usage_so_far();
    epoch.steps_taken = {};
    const Clock::time_point start = Clock::now();
    Clock::time_point now = start;
    for (; step_ < planned_steps_ && !is_out_of_time(start); ++step_) {
      compute_from(take_batches(now));
      ranks_.barrier();
      now = Clock::now();
    }
    epoch.steps_taken.close();
    epoch.steps = step_;
    Effort effort{.seconds = Seconds(now - start).count()};
    for (Loader& loader : loaders_) {
      const Traffic traffic = loader.stop();
      effort.samples += traffic.samples;
      effort.bytes += traffic.bytes;
    }
    const Effort after = usage_so_far();
    effort.device_bytes = after.device_bytes - before.device_bytes;
    effort.cpu_s = after.cpu_s - before.cpu_s;
    share(effort, epoch);
  }

 private:
  // AU needs two steps.
  bool is_out_of_time(Clock::time_point start) const {
    return training_.most_epoch_s && step_ >= 2 && seconds_since(start) > *training_.most_epoch_s;
  }

  void tick() {
    training_.ticker.tick([&] {
      return fmt::format("epoch {} of {}, step {} of {}", number_, config_.epochs, step_ + 1,
                         planned_steps_);
    });
  }

  // Returns when the last of them came.
  Clock::time_point take_batches(Clock::time_point asked) {
    for (Loader& loader : loaders_) {
      loader.ask(step_);
    }
    Clock::time_point latest = asked;
    for (Loader& loader : loaders_) {
      std::optional<Clock::time_point> arrival;
      while (!(arrival = loader.take())) {
        tick();
      }
      waits_s_.push_back(std::chrono::duration<float>(std::max(*arrival, asked) - asked).count());
      latest = std::max(latest, *arrival);
    }
    return latest;
  }

  void compute_from(Clock::time_point arrival) {
    const Clock::time_point end =
        arrival + std::chrono::ceil<Clock::duration>(Seconds(config_.compute_s));
    tick();
    for (Clock::duration left; (left = end - Clock::now()) > Clock::duration::zero();) {
      if (left > nap_from) {
        std::this_thread::sleep_for(std::min<Clock::duration>(left - nap_from, Ticker::period));
        tick();
      } else if (left > spin_from) {
        std::this_thread::sleep_for(std::min<Clock::duration>(left - spin_from, nap));
      }
    }
  }

  void share(const Effort& effort, Epoch& epoch) const {
    for (const std::string& bytes : ranks_.gather(bytes_of(&effort, 1))) {
      std::memcpy(&epoch.efforts.emplace_back(), bytes.data(), sizeof effort);
    }
    epoch.meminfo = ranks_.gather(read_meminfo());
    const std::vector<std::string> waits =
        ranks_.gather(bytes_of(waits_s_.data(), waits_s_.size()));
    epoch.waits_s.assign(training_.accelerators, std::vector<float>(step_));
    for (std::size_t host = 0; host < waits.size(); ++host) {
      const char* next = waits[host].data();
      for (std::int64_t step = 0; step < step_; ++step) {
        for (std::size_t own = host; own < epoch.waits_s.size(); own += waits.size()) {
          std::memcpy(&epoch.waits_s[own][step], next, sizeof(float));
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
  const std::int64_t threads = (accelerators + hosts - 1) / hosts * Schedule(config, 1).lanes();
  if (threads > most_threads_per_host) {
    throw UsageError(
        fmt::format("a host would need {} reading threads, and the limit is {}; use more hosts",
                    threads, most_threads_per_host));
  }
  return samples / config.batch / accelerators;
}

Record train(const Training& training) {
  raise_open_file_limit();
  prctl(PR_SET_TIMERSLACK, 1);  // in ns; Linux otherwise wakes a sleeper up to 50 µs late
  Record record{.accelerators = training.accelerators};
  for (std::int64_t number = 1; number <= training.config.epochs; ++number) {
    if (training.evicts) {
      evict(training.dataset, training.ticker);
    }
    Epoch& epoch = record.epochs.emplace_back();
    EpochRun(training, number).run(epoch);
    if (training.ranks.is_first()) {
      epoch.checkpoint = checkpoint_if_due(training.config, number, epoch.steps, training.ticker);
    }
    training.ranks.barrier();
    epoch.whole.close();
  }
  record.whole.close();
  return record;
}

}  // namespace gpubench::storage
