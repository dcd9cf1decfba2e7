// Writes a dataset, or what is missing of one.
#pragma once

#include <gpubench/ranks.hpp>

#include "suites/storage/config.hpp"
#include "suites/storage/store.hpp"

namespace gpubench::storage {

struct Generated {
  std::int64_t files = 0;  // data files written now, by all ranks
  std::int64_t bytes = 0;
  std::int64_t retries = 0;
  double seconds = 0;  // until they were synced
};

// Each rank writes its share on this many threads.
Generated generate(const Config& config, Store& store, const Ranks& ranks, int threads,
                   Progress& progress);

}  // namespace gpubench::storage
