#include "src/worker/device/activity.hpp"

#include <boost/core/demangle.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace gpubench {

std::optional<std::string> find_stray_activity(const std::vector<Activity>& activities,
                                               const Activity& blocker) {
  const auto is_own = [&](const Activity& activity) {
    return activity.device == blocker.device && activity.stream == blocker.stream;
  };
  std::uint64_t marker_ns = 0;
  for (const Activity& activity : activities) {
    marker_ns = is_own(activity) ? std::max(marker_ns, activity.start_ns) : marker_ns;
  }
  for (const Activity& activity : activities) {
    // The clocks of two GPUs agree less well than the records of one.
    const std::uint64_t slack_ns = activity.device == blocker.device ? 1000 : 50'000;
    const bool is_early = activity.start_ns + 20'000 + slack_ns < blocker.end_ns;
    if (!is_own(activity) && (is_early || activity.end_ns > marker_ns + slack_ns)) {
      const std::string name = boost::core::demangle(activity.name.c_str());
      return fmt::format("'{}' runs on another stream, and {}", name.substr(0, name.find('<')),
                         is_early ? "begins before the start event" : "ends after the stop event");
    }
  }
  return std::nullopt;
}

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
