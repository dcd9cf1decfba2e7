#include "src/worker/device/activity.hpp"

#include <boost/core/demangle.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include <gpubench/detail/text.hpp>

namespace gpubench {
namespace {

void add_launch_facts(const KernelLaunch& launch, KernelRecord& record) {
  record.grid.assign(launch.grid.begin(), launch.grid.end());
  record.block.assign(launch.block.begin(), launch.block.end());
  if (std::ranges::max(launch.cluster) > 1) {
    record.cluster.assign(launch.cluster.begin(), launch.cluster.end());
  }
  record.registers = launch.registers;
  record.shared_bytes = launch.shared_bytes();
  record.spill_bytes = launch.spill_bytes;
  if (launch.occupancy) {
    record.occupancy_percent = std::round(10 * launch.occupancy->percent) / 10;
    record.occupancy_limit = launch.occupancy->limit;
    record.waves = std::round(1e4 * launch.occupancy->waves) / 1e4;
  }
}

}  // namespace

std::optional<Occupancy> occupancy_of(const KernelLaunch& launch, int resident_blocks,
                                      const GpuSize& gpu, const std::string& limit) {
  if (std::min({resident_blocks, gpu.multiprocessors, gpu.threads_per_multiprocessor,
                gpu.warp_size}) <= 0) {
    return std::nullopt;
  }
  const std::int64_t warps = (launch.threads_per_block() + gpu.warp_size - 1) / gpu.warp_size;
  const double percent = 100 * static_cast<double>(warps * gpu.warp_size * resident_blocks) /
                         gpu.threads_per_multiprocessor;
  return Occupancy{
      .percent = std::min(percent, 100.0),
      .limit = percent < 100 ? limit : "",
      .waves = static_cast<double>(launch.blocks()) / resident_blocks / gpu.multiprocessors};
}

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

std::vector<Activity> without_blocker_and_marker(std::vector<Activity> activities,
                                                 const Activity& blocker) {
  std::erase_if(activities, [&](const Activity& other) { return other.name == blocker.name; });
  const auto marker = std::find_if(activities.rbegin(), activities.rend(), [&](auto& other) {
    return other.device == blocker.device && other.stream == blocker.stream;
  });
  if (marker != activities.rend()) {
    activities.erase(std::next(marker).base());
  }
  return activities;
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

std::string recorded_name(const std::string& mangled) {
  constexpr std::size_t max_bytes = 300;
  const std::string name = boost::core::demangle(mangled.c_str());
  return name.size() <= max_bytes
             ? name
             : fmt::format("{}...{:016x}", name.substr(0, max_bytes - 19), stable_hash(name));
}

// Kernels that are private to two files may differ only in their mangled names. They are one here.
ActivityTotals::Sum& ActivityTotals::sum_for(const std::string& mangled) {
  const auto [place, is_new] = places_.try_emplace(mangled);
  if (is_new) {
    const std::string name = recorded_name(mangled);
    place->second = std::ranges::find(sums_, name, &Sum::name) - sums_.begin();
    if (place->second == sums_.size()) {
      sums_.push_back({name});
    }
  }
  return sums_[place->second];
}

void ActivityTotals::add_call(const std::vector<Activity>& activities) {
  // By size and not by time, so that every run picks the same launch.
  const auto size_of = [](const KernelLaunch& launch) {
    return std::tuple(launch.blocks(), launch.threads_per_block(), launch.shared_bytes());
  };
  ++calls_;
  for (const Activity& activity : activities) {
    Sum& sum = sum_for(activity.name);
    sum.launches += 1;
    sum.time_us += static_cast<double>(activity.end_ns - activity.start_ns) / 1000;
    if (activity.launch && (!sum.largest || size_of(*activity.launch) > size_of(*sum.largest))) {
      sum.largest = activity.launch;
    }
  }
}

std::vector<KernelRecord> ActivityTotals::per_call() const {
  std::vector<KernelRecord> records;
  for (const Sum& sum : sums_) {
    records.push_back(
        {.name = sum.name, .launches = sum.launches / calls_, .mean_us = sum.time_us / calls_});
    if (sum.largest) {
      add_launch_facts(*sum.largest, records.back());
    }
  }
  return records;
}

std::vector<KernelRecord> records_of_call(const std::vector<Activity>& activities) {
  ActivityTotals totals;
  totals.add_call(activities);
  std::vector<KernelRecord> records = totals.per_call();
  for (KernelRecord& record : records) {
    record.mean_us.reset();
  }
  return records;
}

}  // namespace gpubench
