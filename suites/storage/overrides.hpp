// Which settings each category lets --param change, and to what.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <gpubench/value.hpp>

namespace gpubench::storage {

// Each allows what those before it do.
inline const Values categories{"closed", "open", "scaled"};

inline constexpr std::int64_t max_files = 1'000'000'000;

// All throw UsageError.
std::pair<std::string, std::string> split_override(const std::string& text);
Point read_overrides(const std::string& category, const std::vector<std::string>& texts);

}  // namespace gpubench::storage
