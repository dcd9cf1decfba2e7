// Reads what a user names as results: a file of gpubench or of another tool, or a folder of them.
#pragma once

#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

// The path itself, or every .json file below a folder, in the order of their names.
std::vector<std::string> result_paths(const std::string& path);

// An nvbench file gives one Results for each device. All throw UsageError, which names the file.
std::vector<Results> parse_result_file(std::string text, const std::string& path);
std::vector<Results> read_result_files(const std::string& path);

}  // namespace gpubench
