// A run's figures on the console, and as a gpubench result.
#pragma once

#include <gpubench/case.hpp>

#include "suites/storage/host_facts.hpp"
#include "suites/storage/metrics.hpp"

namespace gpubench::storage {

inline constexpr const char* disclaimer =
    "This is not an official MLPerf result: gpubench is another implementation.";

struct FinishedRun {
  const Config& config;
  const std::vector<HostFacts>& hosts;
  const RunRecord& record;
  const Metrics& metrics;
  Point params;  // of its case
  std::vector<std::string> warnings;
};

// Why the run is not valid, as it is told to the user.
std::vector<std::string> problem_lines(const std::vector<std::string>& problems);

// "1 retry", "2 retries"
std::string count_text(std::int64_t count, const char* one, const char* several);

// "mean (deviation)", as DLIO prints them.
std::string spread_text(const Series& series);

// gpubench's own figures, and then DLIO's [METRIC] lines.
std::string summary_text(const FinishedRun& run);

// A call is a step of all the accelerators, and a sample is an epoch's mean.
void measure_training(Case& c, const Config& config, const std::vector<std::string>& warnings,
                      const std::function<RunRecord(std::optional<std::int64_t> epochs)>& train);

}  // namespace gpubench::storage
