// Whether a run can support a success. MLPerf's formulas give an AU for any run at all.
#pragma once

#include "suites/storage/config.hpp"
#include "suites/storage/record.hpp"

namespace gpubench::storage {

// Samples below this share of dataset.record_length flatter the AU and the nominal rate.
inline constexpr double min_record_share = 0.9;

// The fewest steps that an epoch may have. AU leaves out the first step, and so all that is read
// ahead during it.
std::int64_t min_valid_steps(const Config& config);

// Whether v3.0's own rules for a valid run apply, as they do in the closed and open categories.
bool is_bound_by_v3(const Config& config);

// Those of them that the run breaks, which is known before its first epoch.
std::vector<std::string> broken_rules(const Config& config, const RunRecord& record);

// Each reason why the run is not valid, with its remedy. Empty for a valid run.
std::vector<std::string> validity_problems(const Config& config, const RunRecord& record);

// The same for the reads of checkpoints, given each host's page cache just before them.
std::vector<std::string> checkpoint_problems(const std::vector<CacheState>& caches);

}  // namespace gpubench::storage
