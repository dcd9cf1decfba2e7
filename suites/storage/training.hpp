// Emulates the accelerators: each step waits for its batch, computes by sleeping, and waits for all
// the others.
#pragma once

#include <limits>

#include <gpubench/ranks.hpp>

#include "suites/storage/dataset.hpp"
#include "suites/storage/record.hpp"

namespace gpubench::storage {

inline constexpr std::int64_t max_accelerators = 1 << 20;

// How a run keeps the page cache out, if it does.
struct PageCacheUse {
  bool is_direct = false;
  bool evicts = false;  // before each epoch
};

// What the flags ask for, as far as it applies: no read from S3 passes the page cache.
PageCacheUse page_cache_use(const Config& config, PageCacheUse asked);

struct Training {
  const Config& config;
  const Dataset& dataset;  // read over again if it has fewer files than the configuration
  const Ranks& ranks;
  Progress& progress;
  std::int64_t accelerators;
  PageCacheUse cache;
  std::int64_t max_steps = std::numeric_limits<std::int64_t>::max();
  std::optional<double> max_epoch_s{};  // for a single rank
  bool has_results_beside_data = false;
};

// Throws UsageError if there would be no step, or a host would need too many threads.
std::int64_t steps_per_epoch(const Config& config, std::int64_t accelerators, int hosts);

// What is known before the first epoch. Every rank calls it.
RunRecord begin_record(const Training& training);

// Every rank calls it, and gets the whole record.
RunRecord train(const Training& training);

}  // namespace gpubench::storage
