// Whether a file that a command is about to replace holds times, which took effort to measure.
#pragma once

#include <string>

namespace gpubench {

// By how much of a run can be had from it: a report for people; the lines of --csv or --peer-csv;
// JSON, of gpubench or of another tool, even if it is damaged.
enum class StoredTimes { none, report, csv, json };

StoredTimes stored_times(const std::string& path);

// Throws UsageError if the file holds more than what `replacement` would put in its place.
void refuse_to_lose_times(const std::string& flag, const std::string& path,
                          StoredTimes replacement = StoredTimes::none);

// Throws UsageError for a .json file, since `--html *.json` would replace the first of the results.
void refuse_result_file_name(const std::string& flag, const std::string& path);

}  // namespace gpubench
