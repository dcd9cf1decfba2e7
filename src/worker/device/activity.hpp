// What a GPU did during some calls, as its activity records tell it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

struct Occupancy {
  double percent = 0;  // of the warps that a multiprocessor can hold
  std::string limit;   // empty at 100%, and where it is not known
  double waves = 0;
};

struct KernelLaunch {
  using Dimensions = std::array<std::int64_t, 3>;

  Dimensions grid{};
  Dimensions block{};
  Dimensions cluster{};  // zeros without one
  std::int64_t registers = 0;
  std::int64_t static_shared_bytes = 0;
  std::int64_t dynamic_shared_bytes = 0;
  std::optional<int> carveout_percent{};  // of L1 that it asks for as shared memory
  std::optional<std::int64_t> spill_bytes{};
  std::optional<Occupancy> occupancy{};

  std::int64_t blocks() const { return grid[0] * grid[1] * grid[2]; }
  std::int64_t threads_per_block() const { return block[0] * block[1] * block[2]; }
  std::int64_t shared_bytes() const { return static_shared_bytes + dynamic_shared_bytes; }
};

struct Activity {
  std::string name;  // mangled
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint32_t device = 0;
  std::uint32_t stream = 0;
  bool is_in_graph = false;
  std::int64_t bytes = 0;                // of a copy or a memset
  bool is_host_copy = false;             // to or from the host
  std::optional<KernelLaunch> launch{};  // of a kernel
};

struct GpuSize {
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  int warp_size = 0;
};

// Given how many of the launch's blocks fit on a multiprocessor, and why. Nothing if none does.
std::optional<Occupancy> occupancy_of(const KernelLaunch& launch, int resident_blocks,
                                      const GpuSize& gpu, const std::string& limit);

// For a call that was queued behind `blocker`, and followed on that stream by a kernel as a marker:
// says what ran on another stream outside the two, if anything did.
std::optional<std::string> find_stray_activity(const std::vector<Activity>& activities,
                                               const Activity& blocker);

// What such a call itself did. The activities must be in the order of their starts.
std::vector<Activity> without_blocker_and_marker(std::vector<Activity> activities,
                                                 const Activity& blocker);

// Overlaps count once, and gaps not at all.
double busy_us(std::vector<Activity> activities);

// Demangled. A long one is cut, and ends in a digest of the whole, so that files stay small.
std::string recorded_name(const std::string& mangled);

class ActivityTotals {
 public:
  void add_call(const std::vector<Activity>& activities);
  std::vector<KernelRecord> per_call() const;  // in the order of first appearance

 private:
  struct Sum {
    std::string name;
    double launches = 0;
    double time_us = 0;
    std::optional<KernelLaunch> largest{};
  };
  Sum& sum_for(const std::string& mangled);

  std::vector<Sum> sums_;
  std::map<std::string, std::size_t> places_;  // by mangled name
  double calls_ = 0;
};

// Without times, since such a call does not find the cache as a sample does.
std::vector<KernelRecord> records_of_call(const std::vector<Activity>& activities);

}  // namespace gpubench
