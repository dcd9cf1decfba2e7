// What a run leaves behind, from which all its figures and files are made.
#pragma once

#include <chrono>
#include <cstdint>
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
  std::int64_t retries = 0;  // of requests to S3
};

// What holds a dataset. Only a local disk is sure to report the bytes that come from the device.
enum class Medium : std::uint8_t { memory, local_disk, object_store, other };

// One host's page cache at the start of an epoch.
struct CacheState {
  Medium medium = Medium::other;
  std::optional<double> share;  // of the dataset, from 0 to 1, if that is known
};

// Accelerators are assigned to the hosts round-robin.
struct Epoch {
  TimeSpan whole;
  TimeSpan steps_taken;
  std::optional<TimeSpan> checkpoint;
  std::int64_t steps = 0;
  std::vector<HostUsage> hosts;             // by host
  std::vector<CacheState> caches;           // by host
  std::vector<std::string> meminfo;         // by host
  std::vector<std::vector<float>> waits_s;  // by accelerator and step

  std::size_t host_of(std::size_t accelerator) const { return accelerator % hosts.size(); }
};

struct RunRecord {
  TimeSpan whole;
  std::int64_t accelerators = 0;
  bool is_direct = false;
  bool evicts = false;  // before each epoch
  std::int64_t dataset_files = 0;
  double memory_bytes = 0;               // of all hosts
  bool has_equal_hosts = true;           // in their counts of accelerators
  bool has_results_beside_data = false;  // on one file system
  std::vector<Epoch> epochs{};

  // Over hosts and epochs. Its seconds are the first host's.
  HostUsage total() const {
    HostUsage sum;
    for (const Epoch& epoch : epochs) {
      sum.seconds += epoch.hosts.front().seconds;
      for (const HostUsage& usage : epoch.hosts) {
        sum.samples += usage.samples;
        sum.bytes += usage.bytes;
        sum.device_bytes += usage.device_bytes;
        sum.cpu_s += usage.cpu_s;
        sum.retries += usage.retries;
      }
    }
    return sum;
  }
};

}  // namespace gpubench::storage
