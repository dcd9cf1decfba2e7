#include "src/analysis/metrics.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include <gpubench/detail/statistics.hpp>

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

bool is_unit_of_time(const std::string& unit) {
  static const std::set<std::string> units{"ns", "us",  "µs",      "μs",    "ms",
                                           "s",  "sec", "seconds", "cycles"};
  return units.contains(unit);
}

bool is_of_times(const std::vector<std::string>& words, const std::string& unit) {
  static const std::set<std::string> names{"time",  "latency",  "lat",   "wait",
                                           "delay", "duration", "stall", "jitter"};
  return is_unit_of_time(unit) || std::ranges::any_of(words, [](const std::string& word) {
           return is_unit_of_time(word) || names.contains(word);
         });
}

// A metric has no samples of its own. One that is a time, or an amount per time, is taken to be as
// noisy as the time that was sampled beside it.
double tolerance_without_spread(const Metric& counter, const Change& time) {
  const bool is_timed = is_unit_of_time(counter.unit.substr(counter.unit.rfind('/') + 1));
  return std::clamp(is_timed ? time.percent_of_base(time.measured_margin_us) : 0,
                    percent_without_spread, percent_beyond_any_spread);
}

// What BASE's values would be multiplied by, had it done NEW's work. Energy grows with the work,
// and shares and rates do not. Any other metric may, and gets the benefit of the doubt.
double scale_to_work(const Metric& counter, double work) {
  if (counter.unit == "J") {
    return work;
  }
  if (counter.unit == "%" || counter.unit.find('/') != std::string::npos) {
    return 1;
  }
  return counter.better == "higher" ? std::min(work, 1.0) : std::max(work, 1.0);
}

// Both sides' values are signed so that more is worse.
bool has_worsened(const std::vector<double>& base, const std::vector<double>& next,
                  double threshold_percent, double percent_in_few_runs) {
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
    return exceeds(percent_in_few_runs);
  }
  const double margin = interval_t(before.count - 1) * before.deviation() *
                        std::sqrt(1 / before.count + 1 / static_cast<double>(next.size()));
  return exceeds(rise > margin ? min_percent : percent_beyond_any_spread);
}

}  // namespace

bool is_tail(const std::string& name, const std::string& unit) {
  std::vector<std::string> words;
  boost::split(words, boost::to_lower_copy(name), boost::is_any_of("_-. "));
  return std::ranges::any_of(words, [&](const std::string& word) {
    const bool is_percentile = word.size() > 2 && word.starts_with("p9") &&
                               word.find_first_not_of("0123456789", 1) == std::string::npos;
    return is_percentile || word == "tail" ||
           ((word == "worst" || word == "max") && is_of_times(words, unit));
  });
}

bool follows_time(const MetricChange& change, bool is_higher_better, double time_ratio) {
  const double cost_ratio =
      is_higher_better ? change.base / change.next : change.next / change.base;
  return std::abs(time_ratio - 1) > 0.01 && std::abs(cost_ratio / time_ratio - 1) < 0.005;
}

double MetricChange::percent() const {
  return next == base ? 0 : 100 * (next - base) / std::abs(base);
}

std::vector<MetricChange> metric_changes(const Entries& base, const Entries& next,
                                         double threshold_percent, const Change& time) {
  double work = 1;
  if (base.front()->revision != next.front()->revision) {
    work = work_ratio(*base.front(), *next.front()).value_or(1);
    // BASE's spread is that of other work.
    threshold_percent = std::max(threshold_percent, percent_without_spread);
  }
  std::vector<MetricChange> changes;
  for (const auto& [name, counter] : next.back()->counters) {
    std::vector<double> before = values_of(base, name);
    std::vector<double> after = values_of(next, name);
    if (before.empty()) {
      continue;
    }
    const bool is_higher_better = counter.better == "higher";
    const bool has_direction = is_higher_better || counter.better == "lower";
    for (double& value : before) {
      value *= has_direction ? scale_to_work(counter, work) : 1;
    }
    MetricChange& change =
        changes.emplace_back(MetricChange{name, counter.unit, median_of(before), median_of(after)});
    const bool has_same_unit =
        std::ranges::all_of(base, [&key = name, &unit = counter.unit](auto* result) {
          return !result->counters.contains(key) || result->counters.at(key).unit == unit;
        });
    change.is_judged = has_direction && has_same_unit && !is_tail(name, counter.unit) &&
                       !follows_time(change, is_higher_better, time.new_us / time.base_us);
    if (is_higher_better) {
      std::ranges::transform(before, before.begin(), std::negate{});
      std::ranges::transform(after, after.begin(), std::negate{});
    }
    change.is_worse = change.is_judged && has_worsened(before, after, threshold_percent,
                                                       tolerance_without_spread(counter, time));
  }
  return changes;
}

}  // namespace gpubench
