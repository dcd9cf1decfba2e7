// The checkpoint that v1.0's unet3d writes while it trains: random bytes under DLIO's names and
// sizes.
#pragma once

#include "suites/storage/config.hpp"
#include "suites/storage/progress.hpp"
#include "suites/storage/record.hpp"

namespace gpubench::storage {

std::int64_t checkpoint_bytes(const Checkpointing& checkpointing);

// Checks folder and space before the run, which may take hours to get there. Throws MachineError.
void prepare_checkpoint(const Config& config, Progress& progress);

// Returns when the checkpoint is synced, and notes it in the epoch, which has this number.
void checkpoint_if_due(const Config& config, std::int64_t number, Epoch& epoch, Progress& progress);

}  // namespace gpubench::storage
