// The model's state, as random bytes under the original's names and sizes.
#pragma once

#include "suites/storage/config.hpp"
#include "suites/storage/record.hpp"
#include "suites/storage/ticker.hpp"

namespace gpubench::storage {

std::int64_t checkpoint_bytes(const Checkpointing& checkpointing);

// Throws MachineError now, if the checkpoint would fail after hours.
void prepare_checkpoint(const Config& config);

// Returns when the device has it.
std::optional<Period> checkpoint_if_due(const Config& config, std::int64_t epoch,
                                        std::int64_t steps, Ticker& ticker);

}  // namespace gpubench::storage
