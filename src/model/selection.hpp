// The flags that select cases: of the catalog for `run` and `list`, of files for other commands.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

// The flags as they were typed.
struct Selection {
  std::vector<std::string> suites;
  std::vector<std::string> benchmarks;
  std::vector<std::string> sweeps;
  std::vector<std::string> sets;
  std::vector<std::string> cases;
  std::vector<std::string> filters;
  std::vector<std::string> excludes;
  bool all = false;
  std::string cache;
  std::string shard;
  std::string reference;

  // Whether anything but --case names benchmarks.
  bool names_benchmarks() const {
    return all || !suites.empty() || !benchmarks.empty() || !sweeps.empty() ||
           (cases.empty() && !filters.empty());
  }
  bool names_nothing() const { return !names_benchmarks() && cases.empty(); }
  std::vector<std::string> arguments() const;  // as words of a command line

  static void fields(auto& self, auto&& field) {
    field("suites", self.suites);
    field("benchmarks", self.benchmarks);
    field("sweeps", self.sweeps);
    field("sets", self.sets);
    field("cases", self.cases);
    field("filters", self.filters);
    field("excludes", self.excludes);
    field("all", self.all);
    field("cache", self.cache);
    field("shard", self.shard);
    field("reference", self.reference);
  }
};

// Reads --shard I/N; nothing if it is empty. Throws UsageError.
std::optional<Shard> parse_shard(const std::string& text);

}  // namespace gpubench
