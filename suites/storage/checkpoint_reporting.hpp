// A checkpoint run's figures on the console, and as a gpubench result.
#pragma once

#include <gpubench/case.hpp>

#include "suites/storage/checkpoint_run.hpp"

namespace gpubench::storage {

// "llama3-8b: 8 ranks write 104.7 GiB in 16 files, 10 times"
std::string job_text(const CheckpointJob& job);

// For a run whose bytes were all right.
std::string checkpoint_summary_text(const CheckpointJob& job, const fs::path& root,
                                    const CheckpointRecord& record);

// A call writes one checkpoint, and a sample is the slowest rank's time for that.
void measure_checkpoints(
    Case& c, const CheckpointJob& job, const fs::path& root,
    const std::function<CheckpointRecord(std::optional<std::int64_t> count)>& run);

}  // namespace gpubench::storage
