// The hardware counters that --explain reads, and the figures that it makes of them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/model/results.hpp"
#include "src/worker/device/profiler.hpp"

namespace gpubench {

struct HardwareCounter {
  std::string key;
  std::vector<std::string> metrics;  // NVIDIA's names for it; the first that the chip has is read
  bool is_mean = false;              // over time; otherwise a count
};

const std::vector<HardwareCounter>& hardware_counters();

// Of ranges that ran one after another: counts add up, and means are weighted by time.
CounterValues combined(const std::vector<CounterValues>& ranges);

// By name; docs/explain.md defines each. One is absent if its counters are, or its divisor is 0.
using Figures = std::map<std::string, Metric>;
Figures figures_of(const CounterValues& values, Ranges ranges);

}  // namespace gpubench
