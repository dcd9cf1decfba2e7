// The dates that result files hold.
#pragma once

#include <optional>
#include <string>

namespace gpubench {

// Since 1970. Nothing unless the date is ISO 8601 and has a time, after a T or a space.
std::optional<double> seconds_of(const std::string& date);

}  // namespace gpubench
