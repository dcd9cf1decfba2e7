#include "src/support/dates.hpp"

#include <cstdlib>
#include <ctime>

namespace gpubench {

std::optional<double> seconds_of(const std::string& date) {
  std::tm parts{};
  const char* time = strptime(date.c_str(), "%Y-%m-%d", &parts);
  char* zone = time == nullptr || *time == '\0' ? nullptr : strptime(time + 1, "%T", &parts);
  if (zone == nullptr) {
    return std::nullopt;
  }
  const double fraction = *zone == '.' ? std::strtod(zone, &zone) : 0;
  const long offset = strptime(zone, "%z", &parts) == nullptr ? 0 : parts.tm_gmtoff;
  return static_cast<double>(timegm(&parts) - offset) + fraction;
}

}  // namespace gpubench
