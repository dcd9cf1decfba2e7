// Reads what a user names as results: a file of gpubench or of another tool, or a folder of them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

struct ResultPaths {
  std::vector<std::string> results;  // in the order of their names
  std::vector<std::string> passed_over{};
};

// The path itself, or every .json file of results below a folder.
ResultPaths result_paths(const std::string& path);

enum class UnknownKeys { drop, keep };

// An nvbench file gives one Results for each device. All throw UsageError, which names the file.
std::vector<Results> parse_result_file(std::string text, const std::string& path,
                                       UnknownKeys unknown_keys = UnknownKeys::drop);
// Says which files of a folder it passes over. So that runs can be put in order, one that has no
// date gets that of its file, unless it is read to be written again.
std::vector<Results> read_result_files(const std::string& path,
                                       UnknownKeys unknown_keys = UnknownKeys::drop);

// The same for more files than memory holds: each goes to `take`, in the order of their names.
// Returns the error of each file that is damaged.
std::vector<std::string> read_each_result_file(const std::string& path,
                                               const std::function<void(Results)>& take);

}  // namespace gpubench
