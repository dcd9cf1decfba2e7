// Results as tables: one per benchmark, with a column for each axis that varies.
#pragma once

#include <string>
#include <vector>

#include "src/model/results.hpp"
#include "src/support/table.hpp"

namespace gpubench {

struct BenchmarkTable {
  std::string title;  // the benchmark, and the axes that do not vary
  Table table;
};

std::vector<BenchmarkTable> benchmark_tables(const std::vector<CaseResult>& cases);

// "NVIDIA H100 80GB HBM3 (cuda): copy 3020 GB/s, ..."
std::string device_line(const DeviceRecord& device);

// "35 passed, 0 failed, 0 skipped, 0 noisy"
std::string counts_line(const std::vector<CaseResult>& cases);

// Each reason for a skip and each warning once, however many cases share it.
std::vector<std::string> remark_lines(const Results& results);

// All of the above, with the reasons for failures, for a terminal.
std::string results_text(const Results& results);

}  // namespace gpubench
