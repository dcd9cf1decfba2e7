// Reads a JSON file that a user names, within limits, and says what is wrong with a bad one.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace gpubench {

inline constexpr std::size_t max_input_bytes = std::size_t{512} << 20;
inline constexpr int max_nesting = 64;

// Both throw UsageError, which names the file.
std::string read_input_file(const std::string& path);
nlohmann::json parse_json(std::string_view text, const std::string& path);

// Some tools write NaN and Infinity, which JSON lacks. As strings they pass the parser.
std::string quote_bare_nan(std::string text);

}  // namespace gpubench
