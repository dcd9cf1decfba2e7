// Whether a run can support a success. MLPerf's formulas give an AU for any run at all.
#pragma once

#include "suites/storage/config.hpp"
#include "suites/storage/record.hpp"

namespace gpubench::storage {

// MLPerf's rule: a dataset this many times the hosts' memory outruns the page cache.
inline constexpr int times_memory = 5;

// Samples below this share of dataset.record_length flatter the AU and the nominal rate.
inline constexpr double min_record_share = 0.9;

// The fewest steps that an epoch may have. AU leaves out the first step, and so all that is read
// ahead during it.
std::int64_t min_valid_steps(const Config& config);

// Each reason why the run is not valid, with its remedy. Empty for a valid run.
std::vector<std::string> validity_problems(const Config& config, const RunRecord& record);

}  // namespace gpubench::storage
