// The model's state, as random bytes under DLIO's names and sizes.
#pragma once

#include "suites/storage/config.hpp"
#include "suites/storage/progress.hpp"
#include "suites/storage/record.hpp"

namespace gpubench::storage {

std::int64_t checkpoint_bytes(const Checkpointing& checkpointing);

// Checks folder and space before the run, which may take hours to get there. Throws MachineError.
void prepare_checkpoint(const Config& config);

// Returns when the checkpoint is synced, or nothing if none is due.
std::optional<TimeSpan> checkpoint_if_due(const Config& config, std::int64_t epoch,
                                          std::int64_t steps, Progress& progress);

}  // namespace gpubench::storage
