#include "src/worker/explain/count_call.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/worker/explain/figures.hpp"

namespace gpubench {
namespace {

constexpr std::size_t max_counted_kernels = 256;     // each takes about 4 ms
constexpr std::int64_t max_ignored_bytes = 1 << 16;  // of copies and memsets, such as a flag's

bool differ_in(const std::vector<Activity>& activities, std::uint32_t Activity::* place) {
  return std::ranges::adjacent_find(activities, std::not_equal_to{}, place) != activities.end();
}

// Empty if the kernels can be counted one by one.
std::string why_counted_together(const std::vector<Activity>& kernels) {
  if (std::ranges::any_of(kernels, &Activity::is_in_graph)) {
    return "launches a graph";
  }
  // They would run one at a time, so one that waits for another would hang.
  if (differ_in(kernels, &Activity::stream)) {
    return "has kernels on several streams";
  }
  if (kernels.size() > max_counted_kernels) {
    return fmt::format("launches more than {} kernels", max_counted_kernels);
  }
  return "";
}

void add_missing_records(const std::vector<Activity>& activities, CaseResult& result) {
  for (KernelRecord& record : records_of_call(activities)) {
    if (std::ranges::count(result.kernels, record.name, &KernelRecord::name) == 0) {
      result.kernels.push_back(std::move(record));
    }
  }
}

void add_kernel_figures(const std::vector<Activity>& kernels,
                        const std::vector<CounterValues>& ranges, CaseResult& result) {
  std::map<std::string, std::vector<CounterValues>> by_name;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    by_name[recorded_name(kernels[i].name)].push_back(ranges.at(i));
  }
  for (KernelRecord& record : result.kernels) {
    record.counters = figures_of(combined(by_name[record.name]), Ranges::each_kernel);
  }
}

void count_or_throw(Profiler& profiler, const std::function<void()>& prepare,
                    const std::function<void()>& call, CaseResult& result) {
  const auto trace = [&] {
    prepare();
    return profiler.trace(call);
  };
  const std::vector<Activity> activities = trace();
  add_missing_records(activities, result);
  if (differ_in(activities, &Activity::device)) {
    throw NoCounters("the call uses several GPUs, and they may wait for each other");
  }
  if (!std::ranges::is_permutation(activities, trace(), {}, &Activity::name, &Activity::name)) {
    throw NoCounters("they take several calls, which must all launch the same kernels");
  }
  std::vector<Activity> kernels;
  std::int64_t copied_bytes = 0;
  for (const Activity& activity : activities) {
    copied_bytes += activity.bytes;
    if (activity.launch) {
      kernels.push_back(activity);
    }
  }
  const std::string obstacle = why_counted_together(kernels);
  const bool counts_each = obstacle.empty() && !kernels.empty();
  Figures of_call;
  if (counts_each) {
    const auto ranges = profiler.count({Ranges::each_kernel, kernels.size(), prepare, call});
    add_kernel_figures(kernels, ranges, result);
    of_call = figures_of(combined(ranges), Ranges::each_kernel);
  }
  if (!counts_each || copied_bytes > max_ignored_bytes) {
    of_call = figures_of(profiler.count({Ranges::whole_call, 1, prepare, call}).at(0),
                         Ranges::whole_call);
  }
  result.counters.merge(of_call);
  if (!obstacle.empty()) {
    result.warnings.push_back("--explain has counters only for the whole call, as it " + obstacle);
  }
}

}  // namespace

void count_call(Profiler& profiler, const std::function<void()>& prepare,
                const std::function<void()>& call, CaseResult& result) {
  try {
    count_or_throw(profiler, prepare, call, result);
  } catch (const NoCounters& reason) {
    result.warnings.push_back(no_counters_warning(reason.what()));
  }
}

}  // namespace gpubench
