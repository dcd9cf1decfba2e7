// MLPerf Storage's YAML files.
#pragma once

#include <string>
#include <vector>

#include "suites/storage/config.hpp"

namespace gpubench::storage {

// Dotted keys become nested maps under `top`. Throws UsageError if a key is both value and map.
std::string nested_yaml(const std::string& top, const Point& settings);

// Under `workload`, with the keys as these rules spell them.
std::string workload_yaml(const Point& settings, Rules rules);

std::string overrides_yaml(const Config& config);

// The value of `workload=` in such a file's text. Throws UsageError, naming `path`.
std::string workload_in_overrides(const std::string& text, const fs::path& path);

}  // namespace gpubench::storage
