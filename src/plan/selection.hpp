// Which benchmarks and values the selection flags name. Needs no machine, so mistakes show at once.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/plan/registry.hpp"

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
  std::vector<std::string> arguments() const;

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

// One benchmark's part of a selection.
struct Choice {
  const Definition* benchmark = nullptr;
  std::vector<const NamedSweep*> sweeps;  // none: the axes' defaults
  std::map<std::string, Values> fixed;    // values that replace an axis's own
  std::optional<Rivalry> rivalry;
};

struct Choices {
  std::vector<Choice> choices;
  std::vector<std::string> notes;  // on values that some benchmark does not take
};

// These throw UsageError, with the nearest names.
Catalog named_benchmarks(const Catalog& catalog, const Selection& selection);
Choices choose(const Catalog& catalog, const Selection& selection);
Choice choose_case(const Catalog& catalog, const std::string& id);
std::optional<Shard> parse_shard(const std::string& text);

}  // namespace gpubench
