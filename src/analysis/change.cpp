#include "src/analysis/change.hpp"

#include <algorithm>
#include <cmath>

#include <gpubench/detail/statistics.hpp>

namespace gpubench {
namespace {

std::optional<double> interval_error(const Times& times) {
  if (!times.ci_low || !times.ci_high) {
    return std::nullopt;
  }
  return std::abs(*times.ci_high - *times.ci_low) / (2 * z_95);
}

// Up to a third of the values may be left out, so one outlier among three does not decide.
Moments without_outliers(std::vector<double> values, double expected_deviation) {
  const double middle = median_of(values);
  std::ranges::sort(values, {}, [&](double value) { return std::abs(value - middle); });
  const auto majority_end = values.end() - std::ssize(values) / 3;
  const Moments majority = moments_of({values.begin(), majority_end});
  const double reach = outlier_deviations * std::max(expected_deviation, majority.deviation());
  const auto is_outlier = [&](double value) { return std::abs(value - majority.mean) > reach; };
  values.erase(std::remove_if(majority_end, values.end(), is_outlier), values.end());
  return moments_of(values);
}

bool gives_spread(const Runs& runs) {
  return runs.size() > 1 || runs.front().error_us;
}

struct Summary {
  Moments medians;
  double own_error = 0;           // of a typical run
  double expected_deviation = 0;  // that, and the noise between processes
};

Summary summarise(const Runs& runs, ProcessNoise noise) {
  std::vector<double> medians;
  std::vector<double> errors;
  for (const Run& run : runs) {
    medians.push_back(run.median_us);
    errors.push_back(run.error_us.value_or(0));
  }
  const double own_error = median_of(errors);
  const double expected = std::hypot(own_error, noise.deviation_us(median_of(medians)));
  return {without_outliers(medians, expected), own_error, expected};
}

}  // namespace

Runs runs_of(const CaseResult& result) {
  if (result.status != Status::ok || !result.time_us) {
    return {};
  }
  Runs runs;
  for (const Attempt& attempt : result.attempts) {
    runs.push_back({attempt.time_us.median, interval_error(attempt.time_us), attempt.disturbed});
  }
  if (runs.empty()) {
    std::optional<double> error = interval_error(*result.time_us);
    if (!error && result.samples_us.size() > 1) {
      const Moments samples = moments_of(result.samples_us);
      error = median_error(samples.deviation(), samples.count);
    }
    runs.push_back({result.time_us->median, error, result.was_disturbed()});
  }
  return runs;
}

Change independent_change(const Runs& base, const Runs& next, ProcessNoise noise) {
  const Summary before = summarise(base, noise);
  const Summary after = summarise(next, noise);
  Change change{.base_us = before.medians.mean, .new_us = after.medians.mean};
  change.lacks_spread = !gives_spread(base) || !gives_spread(next);
  if (!gives_spread(base) && !gives_spread(next)) {
    return change;
  }
  // Pooled, so that the spread of a side with many runs also counts for a side with one.
  const double freedom = std::max(1.0, before.medians.count + after.medians.count - 2);
  const double observed = std::sqrt((before.medians.squares + after.medians.squares) / freedom);
  const auto margin = [&](double Summary::* min_deviation) {
    const auto error = [&](const Summary& side) {
      return std::max(side.*min_deviation, observed) / std::sqrt(side.medians.count);
    };
    return interval_z * std::hypot(error(before), error(after));
  };
  change.margin_us = margin(&Summary::expected_deviation);
  change.measured_margin_us = margin(&Summary::own_error);
  return change;
}

Change paired_change(const Runs& base, const Runs& next, ProcessNoise noise) {
  const Summary before = summarise(base, noise);
  const Summary after = summarise(next, noise);
  std::vector<double> scaled;  // each pair's ratio, as a time
  scaled.reserve(base.size());
  for (std::size_t i = 0; i < base.size(); ++i) {
    scaled.push_back(next[i].median_us / base[i].median_us * before.medians.mean);
  }
  const double expected = std::hypot(before.expected_deviation, after.expected_deviation);
  const Moments pairs = without_outliers(scaled, expected);
  const auto margin = [&](double min_deviation) {
    return interval_z * std::max(min_deviation, pairs.deviation()) / std::sqrt(pairs.count);
  };
  return {.base_us = before.medians.mean,
          .new_us = pairs.mean,
          .margin_us = margin(expected),
          .measured_margin_us = margin(std::hypot(before.own_error, after.own_error))};
}

}  // namespace gpubench
