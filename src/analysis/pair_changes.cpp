#include "src/analysis/pair_changes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <gpubench/detail/statistics.hpp>
#include <gpubench/detail/text.hpp>

#include "src/analysis/noise_model.hpp"

namespace gpubench {
namespace {

const Metric* find_metric(const CaseResult& result, const std::string& name) {
  const auto found = std::ranges::find_if(
      result.counters, [&](const auto& counter) { return same_name(counter.first, name); });
  return found == result.counters.end() ? nullptr : &found->second;
}

// Without a ratio, the larger value counts as twice the smaller.
double log_ratio(double base, double next) {
  if (base > 0 && next > 0) {
    return std::log(next / base);
  }
  return base == next
             ? 0
             : std::numbers::ln2 * (next - base) / std::max(std::abs(base), std::abs(next));
}

}  // namespace

PairChanges::PairChanges(const std::vector<CaseResult>& base, const std::vector<CaseResult>& next,
                         const std::string& metric) {
  double min_noise = event_noise.relative;
  for (std::size_t i = 0; i < base.size(); ++i) {
    const Metric* before = find_metric(base[i], metric);
    const Metric* after = find_metric(next[i], metric);
    if (base[i].was_disturbed() || next[i].was_disturbed()) {
      ++disturbed_;
    } else if (metric.empty()) {
      const double base_us = base[i].time_us->median;
      changes_.push_back(log_ratio(base_us, next[i].time_us->median));
      min_noise = base_us > 0 ? process_noise(base[i]).deviation_us(base_us) / base_us : min_noise;
    } else if (before != nullptr && after != nullptr) {
      changes_.push_back(log_ratio(before->value, after->value));
      is_higher_better_ = after->better == "higher";
    } else {
      lacks_metric_ = true;
    }
  }
  min_deviation_ = std::numbers::sqrt2 * min_noise;
}

bool PairChanges::is_mostly_disturbed() const {
  constexpr std::size_t tolerated = 5;
  return disturbed_ > tolerated + count();
}

double PairChanges::change() const {
  return median_of(changes_);
}

double PairChanges::deviation() const {
  constexpr double deviation_per_median = 1.4826;
  std::vector<double> distances;
  std::ranges::transform(changes_, std::back_inserter(distances),
                         [middle = change()](double one) { return std::abs(one - middle); });
  // A few pairs lie closer to their own median than to the true one.
  const double widening = 1 + 3.0 / static_cast<double>(count());
  return std::max(min_deviation_, widening * deviation_per_median * median_of(distances));
}

double PairChanges::margin() const {
  const auto pairs = static_cast<double>(count());
  return interval_t(pairs - 1) * median_error(deviation(), pairs);
}

bool PairChanges::differs(double threshold) const {
  return count() > 0 && std::abs(change()) > std::max(margin(), threshold);
}

bool PairChanges::is_sized(double threshold) const {
  constexpr std::size_t min_pairs = 5;
  // The interval is looked at after every pair, so an early answer must lie well outside it.
  constexpr double clearance = 1.5;
  if (count() < min_pairs) {
    return false;
  }
  const double size = std::abs(change());
  return count() >= max_pairs || size > std::max(clearance * margin(), threshold) ||
         size + margin() < threshold;
}

std::optional<bool> PairChanges::has_change(const PairChanges& known) const {
  // Odds of 200 to 1. One pair counts for at most 7 to 1, so it takes three, and an outlier only
  // costs two more.
  constexpr double decisive = 5.3;
  constexpr double max_evidence = 2;
  const double step = known.change();
  const double variance = std::max(std::pow(known.deviation(), 2), step * step / 16);
  double evidence = 0;
  for (const double one : changes_) {
    evidence += std::clamp((one - step / 2) * step / variance, -max_evidence, max_evidence);
  }
  return std::abs(evidence) >= decisive || count() >= max_pairs ? std::optional(evidence > 0)
                                                                : std::nullopt;
}

}  // namespace gpubench
