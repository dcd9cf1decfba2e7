// The values that an axis or a command's flag accepts.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <gpubench/value.hpp>

namespace gpubench {

using PointRule = std::function<bool(const Point&)>;

// Which values an axis takes besides its defaults, whose kind (integer, real, text) is the axis's.
struct Domain {
  std::optional<double> least{};  // integers: 1, or the lowest default if that is lower
  std::optional<double> most{};   // integers: 2^48
  Values choices{};               // a closed list; for text, the defaults unless any_text
  Point aliases{};                // other names that users may type, and the choices that they mean
  bool any_text = false;
  std::optional<std::int64_t> host_limit{};  // caps defaults and sweeps on the host, never --set
  PointRule exists_if{};                     // sees the axes declared before this one
  std::optional<Value> implied{};            // what files from before this axis existed mean
  // With any_text: turns what a user typed into the one spelling that ids use. It may throw
  // UsageError.
  std::function<std::string(const std::string&)> normalise{};
};

}  // namespace gpubench
