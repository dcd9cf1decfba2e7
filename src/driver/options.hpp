// Everything that `gpubench run` was asked.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/analysis/compare_options.hpp"
#include "src/driver/script_worker.hpp"
#include "src/model/selection.hpp"
#include "src/model/settings.hpp"
#include "src/report/comparison_output.hpp"

namespace gpubench {

struct RunOptions {
  Script script;
  Selection selection;
  std::string device = "auto";
  Settings settings;
  std::optional<double> case_timeout_s;
  std::vector<std::string> launcher;
  bool alone = false;
  bool is_under_launcher = false;  // mpirun or srun has started this process among others
  bool in_process = false;
  bool dry_run = false;
  bool resume = false;
  bool fail_on_skip = false;

  std::string json_path;
  std::string csv_path;
  std::string peer_csv_path;
  std::map<std::string, std::string> labels;
  std::vector<std::string> command;

  std::string baseline_path;
  std::string other_program;
  std::string other_json_path;
  bool has_compare_flags = false;
  CompareOptions compare;
  ComparisonFormat format = ComparisonFormat::table;
};

// Throws UsageError for flags that contradict each other.
void require_consistent(const RunOptions& options);

// --timer graph needs a hot cache, which this selects unless the flags name one.
void choose_cache_for_graphs(RunOptions& options);

}  // namespace gpubench
