// The files that a run reads.
#pragma once

#include <string>
#include <vector>

#include "suites/storage/config.hpp"
#include "suites/storage/store.hpp"

namespace gpubench::storage {

struct Dataset {
  Store& store;
  FileList files;
  std::vector<std::string> warnings{};

  void evict() const {
    store.sync();
    store.evict(files);
  }
};

// Throws UsageError if the folder does not hold what the configuration says.
Dataset find_dataset(const Config& config, Store& store, Progress& progress);

// Throws UsageError. A hole reads as zeros, at the speed of memory even with direct I/O.
void refuse_sparse_files(const Config& config, const Dataset& dataset, bool may_evict,
                         Progress& progress);

}  // namespace gpubench::storage
