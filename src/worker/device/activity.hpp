// What a GPU did during some calls, as its activity records tell it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

struct Activity {
  std::string name;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> shared_bytes;
  std::uint32_t device = 0;
  std::uint32_t stream = 0;
};

// For a call that was queued behind `blocker`, and followed on that stream by a kernel as a marker:
// says what ran on another stream outside the two, if anything did.
std::optional<std::string> find_stray_activity(const std::vector<Activity>& activities,
                                               const Activity& blocker);

// Overlaps count once, and gaps not at all.
double busy_us(std::vector<Activity> activities);

class ActivityTotals {
 public:
  void add_call(const std::vector<Activity>& activities);
  std::vector<KernelRecord> per_call() const;  // in the order of first appearance

 private:
  std::vector<KernelRecord> sums_;
  double calls_ = 0;
};

}  // namespace gpubench
