#include "src/measure/stopping.hpp"

#include <cmath>
#include <deque>
#include <numbers>
#include <numeric>
#include <unordered_map>

#include "src/measure/statistics.hpp"

namespace gpubench {
namespace {

double mean_of(const std::deque<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double squared_deviations(const std::deque<double>& values) {
  const double mean = mean_of(values);
  double sum = 0;
  for (const double value : values) {
    sum += (value - mean) * (value - mean);
  }
  return sum;
}

// Stops once the median's confidence interval is narrow enough.
class IntervalRule final : public StoppingRule {
 public:
  IntervalRule(double noise_percent, double step_us)
      : noise_percent_(noise_percent), step_us_(step_us) {}

  void add(double sample_us) override { samples_.push_back(sample_us); }

  bool is_met(double elapsed_s) override {
    if (elapsed_s < least_s || samples_.size() < next_look_) {
      return false;
    }
    // Each look is a sort, and a chance to stop by luck, so they grow rarer.
    next_look_ = samples_.size() + samples_.size() / 4;
    return is_precise(summarise(samples_, step_us_), noise_percent_, step_us_);
  }

 private:
  static constexpr double least_s = 0.02;
  double noise_percent_;
  double step_us_;
  std::vector<double> samples_;
  std::size_t next_look_ = 10;
};

// primbench's: batches of over 10 ms, until a second has passed and the last ten agree.
class WindowRule final : public StoppingRule {
 public:
  explicit WindowRule(double noise_percent) : noise_percent_(noise_percent) {}

  void add(double sample_us) override {
    batch_us_ += sample_us;
    if (++batch_calls_ < calls_per_batch_) {
      return;
    }
    if (window_.empty() && batch_us_ <= least_batch_us) {
      calls_per_batch_ *= 2;
    } else {
      window_.push_back(batch_us_);
    }
    if (window_.size() > window_size) {
      window_.pop_front();
    }
    batch_us_ = 0;
    batch_calls_ = 0;
  }

  bool is_met(double elapsed_s) override {
    return elapsed_s >= 1 && window_.size() == window_size &&
           std::sqrt(squared_deviations(window_) / (window_size - 1)) <
               mean_of(window_) * noise_percent_ / 100;
  }

 private:
  static constexpr double least_batch_us = 10'000;
  static constexpr std::size_t window_size = 10;
  double noise_percent_;
  std::int64_t calls_per_batch_ = 1;
  std::int64_t batch_calls_ = 0;
  double batch_us_ = 0;
  std::deque<double> window_;
};

// nvbench's: stops when new samples no longer add new values, that is, when a line fitted to the
// recent entropies of the samples is flat and fits them well.
class EntropyRule final : public StoppingRule {
 public:
  void add(double sample_us) override {
    const auto weighted = [](double n) { return n > 0 ? n * std::log2(n) : 0; };
    const auto occurrences = static_cast<double>(++occurrences_[sample_us]);
    weighted_sum_ += weighted(occurrences) - weighted(occurrences - 1);
    const auto count = static_cast<double>(++count_);
    entropies_.push_back(occurrences_.size() == 1 ? 0 : std::log2(count) - weighted_sum_ / count);
    if (entropies_.size() > window_size) {
      entropies_.pop_front();
    }
    met_ = met_ || (count_ >= 10 && count_ % 2 == 0 && has_flattened());
  }

  bool is_met(double /*elapsed_s*/) override { return met_; }

 private:
  bool has_flattened() const {
    const auto n = static_cast<double>(entropies_.size());
    double covariance = 0;
    double position = -(n - 1) / 2;
    for (const double entropy : entropies_) {
      covariance += position++ * entropy;
    }
    const double slope = covariance / (n * (n * n - 1) / 12);
    const double variation = squared_deviations(entropies_);
    const double r_squared = variation > 0 ? slope * covariance / variation : 1;
    return std::atan(slope) * 180 / std::numbers::pi <= 0.048 && r_squared >= 0.36;
  }

  static constexpr std::size_t window_size = 299;
  std::unordered_map<double, std::int64_t> occurrences_;
  double weighted_sum_ = 0;
  std::int64_t count_ = 0;
  std::deque<double> entropies_;
  bool met_ = false;
};

}  // namespace

std::unique_ptr<StoppingRule> make_stopping_rule(StopRule rule, double noise_percent,
                                                 double step_us) {
  if (rule == StopRule::window) {
    return std::make_unique<WindowRule>(noise_percent);
  }
  if (rule == StopRule::entropy) {
    return std::make_unique<EntropyRule>();
  }
  return std::make_unique<IntervalRule>(noise_percent, step_us);
}

}  // namespace gpubench
