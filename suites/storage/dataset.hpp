// The files that a run reads.
#pragma once

#include <string>
#include <vector>

#include "suites/storage/config.hpp"
#include "suites/storage/progress.hpp"

namespace gpubench::storage {

// The names share one string, since there may be many millions.
class FileList {
 public:
  explicit FileList(const fs::path& folder) : folder_((folder / "").string()) {}

  void add(const std::string& name);
  void sort_by_base_name();
  void keep_first(std::int64_t count) { starts_.resize(count); }

  std::int64_t size() const { return std::ssize(starts_); }
  std::string path(std::int64_t number) const { return folder_ + &names_[starts_[number]]; }

 private:
  std::string folder_;
  std::string names_;
  std::vector<std::size_t> starts_;
};

struct Dataset {
  FileList files;
  fs::path folder;
  std::vector<std::string> warnings;
};

// Throws UsageError if the folder does not hold what the configuration says.
Dataset find_dataset(const Config& config, Progress& progress);

}  // namespace gpubench::storage
