#include "suites/storage/checkpoint_run.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <thread>

#include <gpubench/detail/text.hpp>

#include "suites/storage/gather.hpp"
#include "suites/storage/host_facts.hpp"
#include "suites/storage/parallel.hpp"
#include "suites/storage/scratch.hpp"
#include "suites/storage/validity.hpp"

namespace gpubench::storage {
namespace {

constexpr std::int64_t min_ranks_per_host = 4;
constexpr std::int64_t max_ranks_per_process = 4096;
constexpr std::int64_t state_transfer_bytes = 4 << 20;

struct ModelRank {
  std::vector<CheckpointFile> files;
  std::vector<std::vector<std::string>> paths{};  // by checkpoint, then as `files`

  std::int64_t largest_file_bytes() const {
    return std::ranges::max(files, {}, &CheckpointFile::bytes).bytes;
  }
};

class CheckpointRun {
 public:
  CheckpointRun(const CheckpointJob& job, Store& store, const Ranks& processes, Progress& progress)
      : job_(job), store_(store), processes_(processes), progress_(progress) {
    for (std::int64_t rank = processes.own(); rank < job.layout.ranks();
         rank += processes.count()) {
      ranks_.push_back({job.layout.files_of(rank)});
    }
  }

  CheckpointRecord run() {
    check_hosts();
    make_scratch();
    require_room();
    record_.whole = {};
    write_all();
    clear_page_cache();
    read_all();
    record_.whole.close();
    record_.verified_bytes = total_of(processes_, verified_bytes_);
    record_.retries = total_of(processes_, store_.retries());
    return record_;
  }

 private:
  // An error that all would have is reported by the first, whose exit ends the others.
  void refuse_once(const std::optional<std::string>& cause) const {
    if (cause && processes_.is_first()) {
      throw UsageError(*cause);
    }
    processes_.barrier();
  }

  void check_hosts() {
    const std::int64_t all = job_.layout.ranks();
    std::map<std::string, std::int64_t> ranks_by_host;
    for (int process = 0; const HostFacts& host : hosts_) {
      ranks_by_host[host.name] += share_of(all, process++, processes_.count());
    }
    record_.hosts = std::ssize(ranks_by_host);
    const auto has_too_few = [](const auto& host) { return host.second < min_ranks_per_host; };
    std::optional<std::string> cause;
    if (all < processes_.count()) {
      cause = fmt::format("{} ranks are too few for {} hosts", all, processes_.count());
    } else if (share_of(all, 0, processes_.count()) > max_ranks_per_process) {
      cause = fmt::format("a host may take {} of the {} ranks; use more hosts",
                          max_ranks_per_process, all);
    } else if (job_.follows_the_rules() && std::ranges::any_of(ranks_by_host, has_too_few)) {
      cause = fmt::format(
          "the rules ask for {} processes on each host, and {} on {} hosts are too "
          "few; use fewer hosts, or raise --num-processes",
          min_ranks_per_host, all, record_.hosts);
    }
    refuse_once(cause);
  }

  // The first process makes the folder, so that the others can tell whether they share its storage.
  void make_scratch() {
    if (job_.is_quick()) {
      scratch_ = make_private_scratch(store_);
      return;
    }
    record_.folder = store_.root() / run_name_;
    if (processes_.is_first()) {
      scratch_ = std::make_unique<NamedScratch>(store_, run_name_);
    }
    processes_.barrier();
    if (!processes_.is_first()) {
      shares_first_storage_ = store_.exists(record_.folder);
    }
    processes_.barrier();
    if (!processes_.is_first()) {
      scratch_ = std::make_unique<NamedScratch>(store_, run_name_);
    }
  }

  void require_room() {
    std::int64_t own_bytes = 0;
    for (const ModelRank& rank : ranks_) {
      for (const CheckpointFile& file : rank.files) {
        own_bytes += file.bytes + block_bytes;
      }
    }
    const auto bytes = gather_each(processes_, own_bytes);
    const auto storages =
        processes_.gather(shares_first_storage_ ? "" : hosts_[processes_.own()].name);
    const std::string& own_storage = storages[processes_.own()];
    double needed = 0;
    for (std::size_t process = 0; process < bytes.size(); ++process) {
      needed += storages[process] == own_storage ? static_cast<double>(bytes[process]) : 0;
    }
    if (std::ranges::find(storages, own_storage) - storages.begin() == processes_.own()) {
      store_.require_space(needed * static_cast<double>(job_.count));
    }
    processes_.barrier();
  }

  // Different for every file of every run, so that stale or misplaced bytes are wrong.
  StatePattern pattern_of(std::int64_t checkpoint, const CheckpointFile& file) const {
    return StatePattern(stable_hash(fmt::format("{}/{}/{}", run_name_, checkpoint, file.name)));
  }

  // Returns the slowest rank's seconds, from the barrier that starts them all.
  double time_ranks(const char* verb, std::int64_t checkpoint,
                    const std::function<void(std::int64_t)>& work) {
    const auto report = [&] {
      progress_.update(
          [&] { return fmt::format("{} checkpoint {} of {}", verb, checkpoint + 1, job_.count); });
    };
    report();
    for (const Clock::time_point start = Clock::now(); seconds_since(start) < job_.pause_s;) {
      std::this_thread::sleep_for(
          std::min<Seconds>(Progress::period, Seconds(job_.pause_s - seconds_since(start))));
      report();
    }
    std::vector<double> seconds(ranks_.size());
    processes_.barrier();
    const Clock::time_point start = Clock::now();
    const auto timed = [&](std::int64_t rank) {
      work(rank);
      seconds[rank] = seconds_since(start);
    };
    in_parallel(store_.cancellation(), std::ssize(ranks_), timed, report);
    return std::ranges::max(gather_each(processes_, std::ranges::max(seconds)));
  }

  void write_all() {
    std::vector<std::unique_ptr<StateWriter>> writers;
    writers.reserve(ranks_.size());
    for (const ModelRank& rank : ranks_) {
      writers.push_back(store_.make_state_writer(rank.largest_file_bytes(), job_.layout.ranks()));
    }
    const Clock::time_point start = Clock::now();
    for (std::int64_t checkpoint = 0; checkpoint < job_.count; ++checkpoint) {
      add_paths(checkpoint);
      record_.write_s.values.push_back(time_ranks("writing", checkpoint, [&](std::int64_t number) {
        const ModelRank& rank = ranks_[number];
        for (std::size_t index = 0; const CheckpointFile& file : rank.files) {
          writers[number]->write(rank.paths[checkpoint][index++], file.bytes,
                                 pattern_of(checkpoint, file));
        }
      }));
      if (job_.max_writing_s && seconds_since(start) > *job_.max_writing_s) {
        return;
      }
    }
  }

  void add_paths(std::int64_t checkpoint) {
    const fs::path folder = fmt::format("global_epoch1_step{}", checkpoint + 1);
    for (ModelRank& rank : ranks_) {
      std::vector<std::string>& paths = rank.paths.emplace_back();
      for (const CheckpointFile& file : rank.files) {
        paths.push_back(scratch_->add(folder / file.name));
        written_.add(paths.back());
      }
    }
  }

  // Before direct reads too, since some file systems accept O_DIRECT and ignore it.
  void clear_page_cache() {
    is_direct_ = store_.has_direct_io(written_.path(0));
    store_.evict(written_);
    const CacheState own{store_.medium_of(written_.path(0)), store_.cached_share(written_)};
    record_.reads_directly = total_of(processes_, is_direct_ ? 0 : 1) == 0;
    record_.problems = checkpoint_problems(gather_each(processes_, own));
  }

  void read_all() {
    std::vector<std::vector<std::unique_ptr<Reader>>> readers;
    for (const ModelRank& rank : ranks_) {
      const std::int64_t largest = rank.largest_file_bytes();
      const std::int64_t count = std::min<std::int64_t>(store_.state_readers(job_.layout.ranks()),
                                                        (largest - 1) / state_piece_bytes + 1);
      std::generate_n(std::back_inserter(readers.emplace_back()), count, [&] {
        return store_.make_reader({std::min(largest, state_transfer_bytes), is_direct_});
      });
    }
    const std::int64_t count = std::ssize(record_.write_s.values);
    for (std::int64_t checkpoint = 0; checkpoint < count && !record_.wrong; ++checkpoint) {
      record_.read_s.values.push_back(time_ranks("reading", checkpoint, [&](std::int64_t number) {
        const ModelRank& rank = ranks_[number];
        for (std::size_t index = 0; const CheckpointFile& file : rank.files) {
          read_file(readers[number], rank.paths[checkpoint][index++], file.bytes,
                    pattern_of(checkpoint, file));
        }
      }));
      for (const std::string& wrong : processes_.gather(wrong_)) {
        if (!wrong.empty() && !record_.wrong) {
          record_.wrong = other_data_text(wrong);
        }
      }
    }
  }

  void read_file(const std::vector<std::unique_ptr<Reader>>& readers, const std::string& path,
                 std::int64_t bytes, const StatePattern& pattern) {
    const auto read_piece = [&](int thread, std::int64_t offset, std::int64_t length) {
      Reader& reader = *readers[thread];
      try {
        reader.open(path, {offset, offset + length});
        if (reader.size() != bytes) {
          reader.reject(fmt::format("it has {} bytes, and {} were written", reader.size(), bytes));
        }
        reader.scan(offset, length, [&](std::string_view chunk) {
          if (const auto at = pattern.first_difference(offset, chunk)) {
            reader.reject(fmt::format("byte {} is not what was written", *at));
          }
          offset += std::ssize(chunk);
        });
        verified_bytes_ += length;
      } catch (const BadFile& error) {
        const std::scoped_lock lock(mutex_);
        wrong_ = wrong_.empty() ? error.what() : wrong_;
      }
    };
    for_each_piece(store_.cancellation(), bytes, state_piece_bytes,
                   static_cast<int>(readers.size()), read_piece);
  }

  const CheckpointJob& job_;
  Store& store_;
  const Ranks& processes_;
  Progress& progress_;
  std::vector<HostFacts> hosts_ = gather_host_facts(processes_);  // by process
  std::string run_name_ = processes_.gather(unique_folder_name()).front();
  std::vector<ModelRank> ranks_;  // this process's
  std::unique_ptr<Scratch> scratch_;
  bool shares_first_storage_ = true;
  FileList written_;
  bool is_direct_ = false;
  std::atomic<std::int64_t> verified_bytes_ = 0;
  std::mutex mutex_;
  std::string wrong_;
  CheckpointRecord record_;
};

}  // namespace

CheckpointRecord run_checkpoints(const CheckpointJob& job, Store& store, const Ranks& processes,
                                 Progress& progress) {
  return CheckpointRun(job, store, processes, progress).run();
}

Series gib_per_s(const CheckpointJob& job, const Series& seconds) {
  Series rates;
  for (const double one : seconds.values) {
    rates.values.push_back(static_cast<double>(job.layout.total_bytes()) / 0x1p30 / one);
  }
  return rates;
}

}  // namespace gpubench::storage
