// Writes checkpoints, and reads them back. A rank of the model is a thread here: the ranks are
// dealt out in turn to the processes, of which there is one for each host.
#pragma once

#include <gpubench/ranks.hpp>

#include "suites/storage/checkpoint_job.hpp"
#include "suites/storage/metrics.hpp"
#include "suites/storage/store.hpp"

namespace gpubench::storage {

struct CheckpointRecord {
  TimeSpan whole;
  fs::path folder;  // that holds the checkpoints, unless their files have no names
  std::int64_t hosts = 0;
  Series write_s;  // by checkpoint: the slowest rank's time
  Series read_s;
  bool reads_directly = true;        // otherwise after eviction
  std::int64_t verified_bytes = 0;   // that were read back, and were those written
  std::optional<std::string> wrong;  // names the first that was not; the run ends there
  std::int64_t retries = 0;
  std::vector<std::string> problems;  // why the run is not valid
};

// Every process calls it, and gets the whole record. The files stay until the store's Cleanup is
// done. Before it writes, it throws MachineError if they would not fit, and UsageError if the hosts
// break the category's rules.
CheckpointRecord run_checkpoints(const CheckpointJob& job, Store& store, const Ranks& processes,
                                 Progress& progress);

Series gib_per_s(const CheckpointJob& job, const Series& seconds);

}  // namespace gpubench::storage
