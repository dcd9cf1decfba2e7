
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <gpubench/detail/units.hpp>

namespace gpubench {

std::string figure_text(double value) {
  const double digits_before_point = std::floor(std::log10(std::abs(value))) + 1;
  const bool has_digits = std::isfinite(digits_before_point);
  const int decimals = has_digits ? std::clamp(4 - static_cast<int>(digits_before_point), 0, 6) : 0;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string time_text(double microseconds) {
  if (std::abs(microseconds) >= 1e6) {
    return figure_text(microseconds / 1e6) + " s";
  }
  if (std::abs(microseconds) >= 1e4) {
    return figure_text(microseconds / 1e3) + " ms";
  }
  return figure_text(microseconds) + " µs";
}

std::string bytes_text(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) {
    bytes /= 1024;
  }
  return fmt::format("{:.4g} {}", bytes, units.at(unit));
}

}  // namespace gpubench
