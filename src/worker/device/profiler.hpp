// What --explain asks of a device: a record of one call, and hardware counters over several.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "src/worker/device/activity.hpp"

namespace gpubench {

// Says why, and how to get them. The case keeps its time and its facts.
class NoCounters : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The counters of one range, by their keys in hardware_counters(). The chip may lack some.
using CounterValues = std::map<std::string, double>;

enum class Ranges {
  each_kernel,  // kernels run one at a time; copies are missed, and a graph is an error
  whole_call,   // includes the host's delays, so shares of the elapsed time mean nothing
};

// The hardware counts only some things at once, so the call is made once for each pass.
struct CounterJob {
  Ranges ranges = Ranges::each_kernel;
  std::size_t count = 1;          // of the ranges that a call has
  std::function<void()> prepare;  // before each pass, and not counted
  std::function<void()> call;     // both must wait for the device
};

// Both functions throw NoCounters, and let the call's own errors through.
class Profiler {
 public:
  virtual ~Profiler() = default;

  // The call must wait for the device. The activities are in the order of their starts.
  virtual std::vector<Activity> trace(const std::function<void()>& call) = 0;

  // One entry for each of the job's ranges.
  virtual std::vector<CounterValues> count(const CounterJob& job) = 0;
};

}  // namespace gpubench
