// Reads a JSON file that a user names, within limits, and says exactly what is wrong with a bad
// one.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace gpubench {

inline constexpr std::size_t largest_input_bytes = std::size_t{512} << 20;
inline constexpr int deepest_nesting = 64;

// Both throw UsageError, which names the file.
std::string read_input_file(const std::string& path);
nlohmann::json parse_json(std::string_view text, const std::string& path);

}  // namespace gpubench
