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
  const Record& record;
  const Metrics& metrics;
  Point params;  // of its case
  std::vector<std::string> warnings;
};

// Ours, and then the original's [METRIC] lines.
std::string closing_lines(const FinishedRun& run);

// A call is a step of all the accelerators, and a sample is an epoch's mean.
void measure_training(Case& c, const Config& config, const std::vector<std::string>& warnings,
                      const std::function<Record(std::optional<std::int64_t> epochs)>& train);

}  // namespace gpubench::storage
