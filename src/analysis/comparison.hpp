// Two sides, each of one or more result files, judged case by case.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gpubench/error.hpp>

#include "src/analysis/compare_options.hpp"
#include "src/analysis/environment_diff.hpp"
#include "src/analysis/kernel_changes.hpp"
#include "src/analysis/verdict.hpp"

namespace gpubench {

// Files whose context.settings hold one value under this key were measured in pairs.
inline constexpr const char* pairing_setting = "pairing";

struct ComparedCase : CaseVerdict {
  std::string id;
  std::string suite;
  std::string device;  // only where several GPU models are compared at once
  std::optional<double> base_gb_per_s;
  std::optional<double> new_gb_per_s;
  std::string rerun;
  std::vector<KernelChange> kernel_changes;  // only if it is slower
};

struct SuiteMean {
  std::string suite;
  std::int64_t cases = 0;
  double change_percent = 0;  // of the geometric mean of the times
};

struct Comparison {
  CompareOptions options;
  double floor_us = 0;              // as given, or the largest of the cases' own
  std::vector<ComparedCase> cases;  // worst first
  std::vector<SuiteMean> suites;
  std::vector<Difference> differences;
  std::vector<std::string> problems;  // incomplete files, absent shards and lost GPUs: these fail
  std::vector<std::string> notes;

  std::int64_t count(Verdict verdict) const;
  ExitCode exit_code() const;
  bool fails_only_while_disturbed() const;
};

// Throws UsageError if the sides cannot be compared, or if nothing would be.
Comparison compare(const std::vector<Results>& base, const std::vector<Results>& next,
                   const CompareOptions& options);

}  // namespace gpubench
