#include "src/analysis/metrics.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <cmath>

#include <gpubench/detail/statistics.hpp>

#include "src/analysis/change.hpp"

namespace gpubench {
namespace {

constexpr double percent_without_spread = 20;
constexpr double min_percent = 5;  // a few runs can agree by chance
constexpr double percent_beyond_any_spread = 50;
constexpr std::size_t runs_for_a_spread = 3;

std::vector<double> values_of(const Entries& entries, const std::string& name) {
  std::vector<double> values;
  for (const CaseResult* result : entries) {
    const std::size_t before = values.size();
    for (const Attempt& attempt : result->attempts) {
      if (attempt.counters.contains(name)) {
        values.push_back(attempt.counters.at(name));
      }
    }
    if (values.size() == before && result->counters.contains(name)) {
      values.push_back(result->counters.at(name).value);
    }
  }
  return values;
}

// p99, step_p999, latency max: one stall decides such a figure.
bool is_tail(const std::string& name) {
  std::vector<std::string> words;
  boost::split(words, boost::to_lower_copy(name), boost::is_any_of("_-. "));
  return std::ranges::any_of(words, [](const std::string& word) {
    const bool is_percentile = word.size() > 2 && word.starts_with("p9") &&
                               word.find_first_not_of("0123456789", 1) == std::string::npos;
    return is_percentile || word == "tail" || word == "worst" || word == "max";
  });
}

// Such a counter says nothing that the time's own verdict does not.
bool follows_time(const MetricChange& change, double time_ratio) {
  const double ratio = change.next / change.base;
  return std::abs(time_ratio - 1) > 0.01 &&
         (std::abs(ratio / time_ratio - 1) < 0.005 || std::abs(ratio * time_ratio - 1) < 0.005);
}

// Both sides' values are signed so that more is worse.
bool has_worsened(const std::vector<double>& base, const std::vector<double>& next,
                  double threshold_percent) {
  const std::vector<double> steady = base.size() < runs_for_a_spread ? base : without_stall(base);
  const Moments before = moments_of(steady);
  const double now = median_of(next);
  const double rise = now - before.mean;
  const auto exceeds = [&](double percent) {
    return rise > std::max(percent, threshold_percent) / 100 * std::abs(before.mean);
  };
  if (now <= std::ranges::max(steady)) {
    return false;
  }
  if (base.size() < runs_for_a_spread) {
    return exceeds(percent_without_spread);
  }
  const double margin = interval_t(before.count - 1) * before.deviation() *
                        std::sqrt(1 / before.count + 1 / static_cast<double>(next.size()));
  return exceeds(rise > margin ? min_percent : percent_beyond_any_spread);
}

}  // namespace

double MetricChange::percent() const {
  return next == base ? 0 : 100 * (next - base) / std::abs(base);
}

std::vector<MetricChange> metric_changes(const Entries& base, const Entries& next,
                                         double threshold_percent, double time_ratio) {
  std::vector<MetricChange> changes;
  for (const auto& [name, counter] : next.back()->counters) {
    std::vector<double> before = values_of(base, name);
    std::vector<double> after = values_of(next, name);
    if (before.empty()) {
      continue;
    }
    MetricChange& change =
        changes.emplace_back(MetricChange{name, counter.unit, median_of(before), median_of(after)});
    const bool has_same_unit =
        std::ranges::all_of(base, [&, &name = name, &unit = counter.unit](auto* result) {
          return !result->counters.contains(name) || result->counters.at(name).unit == unit;
        });
    change.is_judged = (counter.better == "higher" || counter.better == "lower") && has_same_unit &&
                       !is_tail(name) && !follows_time(change, time_ratio);
    if (counter.better == "higher") {
      std::ranges::transform(before, before.begin(), std::negate{});
      std::ranges::transform(after, after.begin(), std::negate{});
    }
    change.is_worse = change.is_judged && has_worsened(before, after, threshold_percent);
  }
  return changes;
}

}  // namespace gpubench
