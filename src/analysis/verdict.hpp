// The verdict on one case.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/analysis/change.hpp"
#include "src/analysis/compare_options.hpp"
#include "src/analysis/metrics.hpp"

namespace gpubench {

// Worst first.
enum class Verdict { failed, slower, missing, unclear, accepted, faster, added, same };
constexpr auto names_of(Verdict /*tag*/) {
  return std::array<std::string_view, 8>{"failed",   "slower", "missing", "unclear",
                                         "accepted", "faster", "new",     "same"};
}
constexpr std::string_view name_of(Verdict verdict) {
  return names_of(verdict).at(static_cast<std::size_t>(verdict));
}

constexpr bool fails(Verdict verdict, bool strict) {
  return verdict < Verdict::unclear || (strict && verdict == Verdict::unclear);
}

struct CaseVerdict {
  Verdict verdict = Verdict::same;
  std::string reason;            // why, and what to do next, where the figures do not say it
  std::optional<Change> change;  // where both sides timed it; across revisions, of like work
  double threshold_percent = 0;
  bool needs_retest = false;        // slower or unclear, and more runs of NEW could change that
  bool is_hidden_by_floor = false;  // beyond the threshold, but too small for events to tell
  bool new_is_disturbed = false;    // in every run
  bool is_large_slowdown = false;   // of the time, so that no noise excuses it
  double floor_us = 0;
  std::vector<MetricChange> metrics{};
};

Entries timed_entries(const Entries& entries);

// Why the verdict is `failed`, whatever the times; else nothing.
std::optional<std::string> failure(const Entries& base, const Entries& next);

// One side at most may be empty. Throws UsageError if the case was timed in two different ways.
CaseVerdict judge_case(const Entries& base, const Entries& next, const CompareOptions& options);

inline CaseVerdict judge_case(const CaseResult& base, const CaseResult& next,
                              const CompareOptions& options) {
  return judge_case(Entries{&base}, Entries{&next}, options);
}

}  // namespace gpubench
