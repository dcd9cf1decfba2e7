// What a run leaves behind, from which all its figures and files are made.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace gpubench::storage {

struct TimeSpan {
  std::chrono::system_clock::time_point start = std::chrono::system_clock::now();
  std::chrono::system_clock::time_point end = start;

  void close() { end = std::chrono::system_clock::now(); }
  double seconds() const { return std::chrono::duration<double>(end - start).count(); }
};

// One host's part in an epoch.
struct HostUsage {
  double seconds = 0;  // from the first request to the end of the last barrier
  std::int64_t samples = 0;
  std::int64_t bytes = 0;
  std::int64_t device_bytes = 0;
  double cpu_s = 0;
};

// Accelerators are assigned to the hosts round-robin.
struct Epoch {
  TimeSpan whole;
  TimeSpan steps_taken;
  std::optional<TimeSpan> checkpoint;
  std::int64_t steps = 0;
  std::vector<HostUsage> hosts;             // by host
  std::vector<std::string> meminfo;         // by host
  std::vector<std::vector<float>> waits_s;  // by accelerator and step

  std::size_t host_of(std::size_t accelerator) const { return accelerator % hosts.size(); }
};

struct RunRecord {
  TimeSpan whole;
  std::int64_t accelerators = 0;
  std::vector<Epoch> epochs;
};

}  // namespace gpubench::storage
