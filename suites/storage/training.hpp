// Emulates the accelerators: each step waits for its batch, computes by sleeping, and waits for all
// the others.
#pragma once

#include <limits>

#include <gpubench/ranks.hpp>

#include "suites/storage/dataset.hpp"
#include "suites/storage/record.hpp"

namespace gpubench::storage {

inline constexpr std::int64_t max_accelerators = 1 << 20;

struct Training {
  const Config& config;
  const Dataset& dataset;  // read over again if it has fewer files than the configuration
  const Ranks& ranks;
  Progress& progress;
  std::int64_t accelerators;
  bool is_direct = false;
  bool evicts = false;  // before each epoch
  std::int64_t max_steps = std::numeric_limits<std::int64_t>::max();
  std::optional<double> max_epoch_s{};  // for a single rank
};

// Throws UsageError if there would be no step, or a host would need too many threads.
std::int64_t steps_per_epoch(const Config& config, std::int64_t accelerators, int hosts);

// Every rank calls it, and gets the whole record.
RunRecord train(const Training& training);

}  // namespace gpubench::storage
