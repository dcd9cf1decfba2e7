// This host's page cache: what it holds of a dataset, and how to empty it of that.
#pragma once

#include "suites/storage/dataset.hpp"
#include "suites/storage/record.hpp"

namespace gpubench::storage {

Medium medium_of(const Dataset& dataset);

// The share of the dataset's bytes that is cached, from 0 to 1, by a sample of its files. Nothing
// where Linux does not say, as for files that the user neither owns nor may write.
std::optional<double> cached_share(const Dataset& dataset, Progress& progress);

// Drops the file's pages, as far as they are synced.
void evict_file(const std::string& path);

// Syncs the dataset, and drops its pages. Throws MachineError if it cannot be synced.
void evict(const Dataset& dataset, Progress& progress);

}  // namespace gpubench::storage
