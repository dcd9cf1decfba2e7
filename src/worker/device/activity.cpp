#include "src/worker/device/activity.hpp"

#include <boost/core/demangle.hpp>

#include <algorithm>

namespace gpubench {

double busy_us(std::vector<Activity> activities) {
  std::ranges::sort(activities, {}, &Activity::start_ns);
  std::uint64_t busy_ns = 0;
  std::uint64_t counted_until = 0;
  for (const Activity& activity : activities) {
    if (activity.end_ns > counted_until) {
      busy_ns += activity.end_ns - std::max(activity.start_ns, counted_until);
      counted_until = activity.end_ns;
    }
  }
  return static_cast<double>(busy_ns) / 1000;
}

void ActivityTotals::add_call(const std::vector<Activity>& activities) {
  ++calls_;
  for (const Activity& activity : activities) {
    auto sum = std::ranges::find(sums_, activity.name, &KernelRecord::name);
    if (sum == sums_.end()) {
      sum = sums_.insert(sum, {.name = activity.name, .registers = activity.registers});
    }
    sum->launches += 1;
    sum->mean_us += static_cast<double>(activity.end_ns - activity.start_ns) / 1000;
    sum->shared_bytes = std::max(sum->shared_bytes, activity.shared_bytes);
  }
}

std::vector<KernelRecord> ActivityTotals::per_call() const {
  std::vector<KernelRecord> records = sums_;
  for (KernelRecord& record : records) {
    record.name = boost::core::demangle(record.name.c_str());
    record.launches /= calls_;
    record.mean_us /= calls_;
  }
  return records;
}

}  // namespace gpubench
