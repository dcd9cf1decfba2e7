// The paths of many files.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "suites/storage/location.hpp"

namespace gpubench::storage {

// The names share one string, since there may be many millions.
class FileList {
 public:
  explicit FileList(const fs::path& folder = {}) : folder_((folder / "").string()) {}

  void add(const std::string& name) {
    starts_.push_back(names_.size());
    names_.append(name.c_str(), name.size() + 1);
  }

  void sort_by_base_name() {
    std::ranges::sort(starts_, {}, [&](std::size_t start) {
      const std::string_view whole = name(start);
      return std::pair(whole.substr(whole.rfind('/') + 1), whole);
    });
  }

  std::int64_t count_ending_in(std::string_view suffix) const {
    return std::ranges::count_if(starts_,
                                 [&](std::size_t start) { return name(start).ends_with(suffix); });
  }

  void keep_ending_in(std::string_view suffix) {
    std::erase_if(starts_, [&](std::size_t start) { return !name(start).ends_with(suffix); });
  }

  void keep_first(std::int64_t count) { starts_.resize(count); }

  std::int64_t size() const { return std::ssize(starts_); }
  std::string path(std::int64_t number) const { return folder_ + &names_[starts_[number]]; }

 private:
  std::string_view name(std::size_t start) const { return &names_[start]; }

  std::string folder_;
  std::string names_;
  std::vector<std::size_t> starts_;
};

}  // namespace gpubench::storage
