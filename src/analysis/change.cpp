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

constexpr double outlier_deviations = 4;

// Up to a third of the values may be left out, so one outlier among three does not decide. Only
// where the rest agree closely: on a noisy machine a distant run is part of the noise.
Moments without_outliers(std::vector<double> values, double expected_deviation,
                         std::vector<double>& left_out) {
  constexpr double close_agreement = 0.01;
  const double middle = median_of(values);
  const std::vector<double> unstalled = without_stall(values);
  std::ranges::sort(values, {}, [&](double value) { return std::abs(value - middle); });
  const auto majority_end = values.end() - std::ssize(values) / 3;
  const Moments majority = moments_of({values.begin(), majority_end});
  const double reach = outlier_deviations * std::max(expected_deviation, majority.deviation());
  const auto is_kept = [&](double value) {
    return majority.deviation() <= close_agreement * majority.mean
               ? std::abs(value - majority.mean) <= reach
               : value >= unstalled.front() && value <= unstalled.back();
  };
  const auto outliers = std::stable_partition(majority_end, values.end(), is_kept);
  left_out.assign(outliers, values.end());
  return moments_of({values.begin(), outliers});
}

double fastest_of(const Times& times, std::vector<double> samples) {
  if (samples.empty()) {
    return times.min.value_or(std::min(times.median, times.ci_low.value_or(times.median)));
  }
  // Of many samples, the twentieth part, so that a single lucky one does not decide.
  const auto fastest = samples.begin() + std::ssize(samples) / 20;
  std::ranges::nth_element(samples, fastest);
  return *fastest;
}

bool gives_spread(const Runs& runs) {
  return runs.size() > 1 || runs.front().error_us;
}

struct Summary {
  Moments medians;
  double own_error = 0;           // of a typical run
  double expected_deviation = 0;  // that, and the noise between processes
  std::vector<double> unstalled;
  std::vector<double> left_out;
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
  Summary summary{
      .own_error = own_error, .expected_deviation = expected, .unstalled = without_stall(medians)};
  summary.medians = without_outliers(medians, expected, summary.left_out);
  return summary;
}

}  // namespace

std::vector<double> without_stall(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t count = values.size();
  if (count < 2) {
    return values;
  }
  const auto stands_apart = [&](double value, double neighbour, std::span<const double> rest) {
    const double min_share = count == 2 ? large_slowdown - 1 : 0.15;
    return std::abs(value - neighbour) >
           std::max(min_share * std::abs(neighbour),
                    outlier_deviations * moments_of(rest).deviation());
  };
  if (stands_apart(values.back(), values[count - 2], std::span(values).first(count - 1))) {
    values.pop_back();
  } else if (count > 2 && stands_apart(values[0], values[1], std::span(values).subspan(1))) {
    values.erase(values.begin());
  }
  return values;
}

Runs runs_of(const CaseResult& result, bool by_mean) {
  if (result.status != Status::ok || !result.time_us) {
    return {};
  }
  Runs runs;
  for (const Attempt& attempt : result.attempts) {
    runs.push_back({attempt.time_us.median, interval_error(attempt.time_us), attempt.disturbed,
                    fastest_of(attempt.time_us, {})});
  }
  if (runs.empty()) {
    std::optional<double> error = interval_error(*result.time_us);
    if (!error && result.samples_us.size() > 1) {
      const Moments samples = moments_of(result.samples_us);
      error = median_error(samples.deviation(), samples.count);
    }
    const Times& times = *result.time_us;
    runs.push_back({by_mean ? times.mean.value_or(times.median) : times.median, error,
                    result.was_disturbed(), fastest_of(times, result.samples_us)});
  }
  return runs;
}

std::optional<double> relative_spread(const std::vector<const CaseResult*>& entries) {
  std::vector<double> medians;
  double absolute_us = 0;
  for (const CaseResult* result : entries) {
    for (const Run& run : runs_of(*result)) {
      if (!run.disturbed && run.median_us > 0) {
        medians.push_back(run.median_us);
        absolute_us = process_noise(*result).absolute_us;
      }
    }
  }
  if (medians.size() < 3) {
    return std::nullopt;
  }
  const Moments steady = moments_of(without_stall(medians));
  return std::sqrt(std::max(0.0, std::pow(steady.deviation(), 2) - std::pow(absolute_us, 2))) /
         steady.mean;
}

std::optional<double> work_ratio(const CaseResult& base, const CaseResult& next) {
  std::optional<double> ratio;
  for (const auto measure : {&CaseResult::traffic_bytes, &CaseResult::flops, &CaseResult::items}) {
    if (base.*measure > 0 && next.*measure > 0) {
      ratio = std::max(ratio.value_or(0), static_cast<double>(*(next.*measure)) /
                                              static_cast<double>(*(base.*measure)));
    }
  }
  return ratio;
}

Change independent_change(const Runs& base, const Runs& next, ProcessNoise noise) {
  Summary before = summarise(base, noise);
  if (base.size() == 2) {
    before.medians = moments_of(before.unstalled);  // the faster: a stall must not hide a slowdown
  }
  const Summary after = summarise(next, noise);
  Change change{.base_us = before.medians.mean,
                .new_us = after.medians.mean,
                .base_low_us = before.unstalled.front(),
                .base_high_us = before.unstalled.back(),
                .left_out_us = after.left_out};
  change.lacks_spread = !gives_spread(base) || !gives_spread(next);
  if (!gives_spread(base) && !gives_spread(next)) {
    return change;
  }
  // Pooled, so that the spread of a side with many runs also counts for a side with one.
  const double freedom = std::max(1.0, before.medians.count + after.medians.count - 2);
  const double observed = std::sqrt((before.medians.squares + after.medians.squares) / freedom);
  const auto margin = [&](double Summary::* min_deviation) {
    const auto error = [&](const Summary& side) {
      return std::max(interval_z * side.*min_deviation, interval_t(freedom) * observed) /
             std::sqrt(side.medians.count);
    };
    return std::hypot(error(before), error(after));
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
  std::vector<double> left_out;
  const Moments pairs = without_outliers(scaled, expected, left_out);
  const auto margin = [&](double min_deviation) {
    return interval_z * std::max(min_deviation, pairs.deviation()) / std::sqrt(pairs.count);
  };
  return {.base_us = before.medians.mean,
          .new_us = pairs.mean,
          .margin_us = margin(expected),
          .measured_margin_us = margin(std::hypot(before.own_error, after.own_error)),
          // Drift widens the range of the runs, and cancels in the pairs.
          .base_low_us = before.medians.mean,
          .base_high_us = before.medians.mean,
          .left_out_us = left_out};
}

}  // namespace gpubench
