// A run's figures: MLPerf Storage's, by its formulas, and gpubench's own.
#pragma once

#include "suites/storage/config.hpp"
#include "suites/storage/record.hpp"

namespace gpubench::storage {

struct Series {
  std::vector<double> values;

  double mean() const;
  double deviation() const;  // of the population
};

// One accelerator's, in one epoch.
struct Utilization {
  double au_percent;
  double samples_per_s;
};

Utilization utilization(const Config& config, const Epoch& epoch, std::size_t accelerator);

struct Metrics {
  Metrics(const Config& config, const RunRecord& record);

  // By epoch
  Series au_percent;
  Series samples_per_s;
  Series nominal_mib_per_s;
  Series step_us;

  bool meets_au;
  HostUsage total;  // over hosts and epochs; its seconds are the first host's

  // Over every accelerator's steps but the first of each epoch
  double wait_p50_us = 0;
  double wait_p90_us = 0;
  double wait_p99_us = 0;
  double wait_max_us = 0;

  std::optional<double> checkpoint_mib_per_s;
  std::vector<std::string> problems;  // why the run is not valid

  bool passes() const { return meets_au && problems.empty(); }
  double device_percent() const;  // of the bytes read
  double read_mib_per_s() const;
  double cpu_s_per_gib() const;
};

}  // namespace gpubench::storage
