#include <fmt/format.h>

#include <gpubench/console.hpp>

#include "suites/storage/benchmarks.hpp"
#include "suites/storage/commands.hpp"
#include "suites/storage/file_system.hpp"
#include "suites/storage/results_folder.hpp"
#include "suites/storage/search.hpp"
#include "suites/storage/training_checkpoint.hpp"
#include "suites/storage/validity.hpp"

namespace gpubench::storage {
namespace {

constexpr std::int64_t trial_steps = 500;

class RunCommand {
 public:
  RunCommand(const Arguments& arguments, const Config& config, const Ranks& ranks)
      : arguments_(arguments), config_(config), ranks_(ranks), progress_(progress_on_root(ranks)) {}

  ExitCode execute() {
    prepare();
    bool is_searching = arguments_.has("--search");
    if (is_searching) {
      accelerators_ = std::max(search(), search_step());
    }
    bool all_pass = true;
    for (std::int64_t run = 1; run <= runs_; ++run) {
      RunRecord record = run_once();
      // A trial is short, and may have been lucky.
      while (is_searching && accelerators_ > search_step() &&
             !print_verdict("run", config_, record)) {
        accelerators_ -= search_step();
        record = run_once();
      }
      const Metrics metrics(config_, record);
      all_pass = all_pass && (is_warm_up(run) ? metrics.problems.empty() : metrics.passes());
      if (ranks_.is_first()) {
        if (is_searching) {
          print_output(fmt::format("Most accelerators that pass, of up to {}: {}\n", search_limit(),
                                   metrics.passes() ? accelerators_ : 0));
        }
        report(run, record, metrics);
      }
      is_searching = false;
    }
    return all_pass || !ranks_.is_first() ? ExitCode::done : ExitCode::verdict;
  }

 private:
  // The first rank goes first, so that an error which all would have is reported once.
  void prepare() {
    if (ranks_.is_first()) {
      steps_per_epoch(config_, arguments_.has("--search") ? 1 : accelerators_, ranks_.count());
      refuse_earlier_run(results_);
      for (std::int64_t run = 1; run <= runs_; ++run) {
        refuse_earlier_run(folder_of_run(run));
      }
      store_ = open_store(config_.root, progress_);
      dataset_.emplace(find_dataset(config_, *store_, progress_));
      make_writable_folder(results_);
      prepare_checkpoint(config_, progress_);
      print_note(describe_location(config_.root));
      for (const std::string& warning : dataset_->warnings) {
        print_note("warning: " + warning);
      }
    }
    ranks_.barrier();
    if (!ranks_.is_first()) {
      store_ = open_store(config_.root, progress_);
      dataset_.emplace(find_dataset(config_, *store_, progress_));
    }
    hosts_ = gather_host_facts(ranks_);
    warn_of_broken_rules(
        training(config_, arguments_.has("--search") ? search_step() : accelerators_));
  }

  // It only has to be valid.
  bool is_warm_up(std::int64_t run) const {
    return run == 1 && runs_ > counted_runs && runs_ == runs_of_a_result(config_.rules);
  }

  fs::path folder_of_run(std::int64_t run) const {
    return arguments_.has("--runs") ? results_ / fmt::format("run-{}", run) : results_;
  }

  Training training(const Config& config, std::int64_t accelerators) {
    const PageCacheUse asked{arguments_.has("--direct"),
                             arguments_.has("--evict") || arguments_.has("--search")};
    return {.config = config,
            .dataset = *dataset_,
            .ranks = ranks_,
            .progress = progress_,
            .accelerators = accelerators,
            .cache = page_cache_use(config, asked),
            .has_results_beside_data = store_->shares_file_system_with(results_)};
  }

  RunRecord run_once() {
    if (arguments_.has("--runs")) {
      dataset_->evict();
    }
    return train(training(config_, accelerators_));
  }

  // Returns whether it met the AU. Fewer accelerators would not cure a run that is not valid.
  bool print_verdict(const char* kind, const Config& config, const RunRecord& record) const {
    const Metrics metrics(config, record);
    if (ranks_.is_first()) {
      print_note(fmt::format("{} with {} accelerators: AU {:.2f}%, {}", kind, record.accelerators,
                             metrics.au_percent.mean(), metrics.meets_au ? "met" : "missed"));
    }
    return metrics.meets_au;
  }

  // v3.0 wants as many accelerators on each host.
  std::int64_t search_step() const { return is_bound_by_v3(config_) ? ranks_.count() : 1; }

  // More accelerators would have too few steps each.
  std::int64_t search_limit() const {
    const std::int64_t steps = std::max<std::int64_t>(min_valid_steps(config_),
                                                      is_bound_by_v3(config_) ? min_rule_steps : 0);
    return std::min(arguments_["--num-accelerators"].integer(),
                    config_.files * config_.samples_per_file / config_.batch / steps);
  }

  std::int64_t search() {
    if (ranks_.is_first() && search_limit() < accelerators_) {
      print_note(
          fmt::format("warning: the dataset is too small to try more than {} accelerators; raise "
                      "dataset.num_files_train",
                      search_limit()));
    }
    Config one_epoch = config_;
    one_epoch.epochs = 1;
    const std::int64_t step = search_step();
    return step * max_passing(search_limit() / step, [&](std::int64_t multiple) {
             Training trial = training(one_epoch, multiple * step);
             trial.max_steps = std::max(trial_steps, min_valid_steps(config_));
             return print_verdict("trial", one_epoch, train(trial));
           });
  }

  // The console comes first, so that a full disk does not cost the figures.
  void report(std::int64_t number, const RunRecord& record, const Metrics& metrics) {
    const fs::path folder = folder_of_run(number);
    FinishedRun run{
        config_,           hosts_, record, metrics, params_of(training(config_, accelerators_)),
        dataset_->warnings};
    for (const std::string& line : problem_lines(metrics.problems)) {
      print_note(run.warnings.emplace_back(line));
    }
    print_output(summary_text(run));
    write_results_folder(folder, run);
    if (is_warm_up(number)) {
      print_output("This first run is a warm-up, which reports and comparisons leave out\n");
      return;
    }
    save_result(folder / result_among_others, arguments_, "storage/" + config_.model, run.params,
                [&](Case& c) {
                  measure_training(c, config_, dataset_->warnings,
                                   [&](auto /*epochs*/) { return record; });
                });
  }

  const Arguments& arguments_;
  const Config& config_;
  const Ranks& ranks_;
  Progress progress_;
  fs::path results_ = results_folder_of(arguments_);
  std::int64_t runs_ = arguments_.value_or("--runs", 1).integer();
  std::int64_t accelerators_ = arguments_["--num-accelerators"].integer();
  std::unique_ptr<Store> store_;
  std::optional<Dataset> dataset_;
  std::vector<HostFacts> hosts_;
};

ExitCode run(const Arguments& arguments) {
  const Config config = config_of(arguments);
  return on_hosts(
      hosts_of(arguments, arguments["--num-accelerators"].integer()), arguments,
      [&](const Ranks& ranks) { return RunCommand(arguments, config, ranks).execute(); });
}

}  // namespace

Subcommand run_command() {
  using enum Flag::Use;
  return {
      "run",
      "Emulate the accelerators on a dataset",
      {hosts_flag(),
       workload_flag(),
       accelerator_flag(),
       accelerators_flag(),
       {"-r,--results-dir", "A folder that holds no earlier run", required},
       category_flag(),
       param_flag(),
       {"--runs",
        "So many, each in a subfolder and after evicting the cache (1); a report needs 5, or 6 "
        "under v3.0",
        optional,
        Value::Kind::integer,
        {1, 1000}},
       {"--direct", "Read past the page cache, with O_DIRECT", without_value},
       {"--evict", "Drop the dataset from the page cache before each epoch", without_value},
       {"--search", "Find the most accelerators that pass, up to -n, and run those",
        without_value}},
      run,
      "gpubench storage run -w unet3d -g h100 -n 1 -p dataset.data_folder=/mnt/data -r results"};
}

}  // namespace gpubench::storage
