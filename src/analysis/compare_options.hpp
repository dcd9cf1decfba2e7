// The settings that decide a verdict.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/analysis/acceptance.hpp"

namespace gpubench {

struct PatternThreshold {
  Pattern pattern;
  double percent = 0;
  std::string typed;
};

struct CompareOptions {
  double threshold_percent = 2;
  std::vector<PatternThreshold> pattern_thresholds;  // the last that matches wins
  std::optional<double> floor_us;
  std::string accept_path;
  std::vector<Acceptance> acceptances;
  bool strict = false;  // unclear fails too
  bool allow_other_gpu = false;
  bool subset = false;  // NEW is meant to be part of a run: absent cases and shards are no fault
  bool shard = false;   // NEW is one shard: it may hold nothing to compare, and needs no others
  // The relative deviation between BASE's runs that is typical of each suite's cases.
  std::map<std::string, double> typical_noise;
  bool paired = false;  // attempt i of each side was taken back to back on one card

  double threshold_for(const std::string& id) const;

  // Throws UsageError for a pattern that ends in an axis of one of these ids, as in --threshold
  // V=128256.
  void refuse_slips(const std::vector<std::string>& ids) const;

  // From what users type: "2", "2%" or "REGEX=5"; "0.5" or "500ns". Both throw UsageError.
  void add_threshold(const std::string& text);
  void set_floor(const std::string& text);
};

}  // namespace gpubench
