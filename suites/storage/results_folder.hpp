// The folder of results, as MLPerf Storage writes it.
#pragma once

#include "suites/storage/checkpoint_run.hpp"
#include "suites/storage/reporting.hpp"

namespace gpubench::storage {

inline constexpr const char* summary_name = "summary.json";

// Throws UsageError if the folder, or one just below it, holds anything that a run writes.
void refuse_earlier_run(const fs::path& folder);

void write_results_folder(const fs::path& folder, const FinishedRun& run);

void write_checkpoint_summary(const fs::path& folder, const CheckpointJob& job,
                              const CheckpointRecord& record);

}  // namespace gpubench::storage
