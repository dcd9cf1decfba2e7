// A first answer in seconds: the workload's demand in bytes a second, on a small dataset.
#pragma once

#include "suites/storage/dataset.hpp"
#include "suites/storage/scratch.hpp"

namespace gpubench::storage {

// The time at which an epoch is cut off.
double quick_epoch_s(const Config& config);

Config quick_config(const std::string& model, const std::string& accelerator,
                    std::int64_t accelerators, const std::string& folder);

// Its files go however this process ends.
class TemporaryDataset {
 public:
  TemporaryDataset(const Config& config, Store& store, Progress& progress);
  const Dataset& dataset() const { return dataset_; }

 private:
  std::unique_ptr<Scratch> scratch_;
  Dataset dataset_;
};

}  // namespace gpubench::storage
