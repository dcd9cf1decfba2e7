// Whether a file that a command is about to replace holds times, which took effort to measure.
#pragma once

#include <string>

namespace gpubench {

// In JSON, of gpubench or of another tool, even if it is damaged; or in gpubench's CSV.
enum class StoredTimes { none, csv, json };

StoredTimes stored_times(const std::string& path);

// Throws UsageError if the file holds more than what `replacement` would put in its place.
void refuse_to_lose_times(const std::string& flag, const std::string& path,
                          StoredTimes replacement = StoredTimes::none);

}  // namespace gpubench
