#include "src/worker/sampling/stopping.hpp"

#include <cmath>
#include <numbers>
#include <unordered_map>

#include <gpubench/detail/statistics.hpp>

namespace gpubench {
namespace {

// Stops once the median's confidence interval is narrow enough.
class IntervalRule final : public StoppingRule {
 public:
  explicit IntervalRule(const Precision& precision) : precision_(precision) {}

  void add(double sample_us) override { samples_.push_back(sample_us); }

  bool is_met(double elapsed_s) override {
    if (elapsed_s < min_time_s || samples_.size() < next_test_) {
      return false;
    }
    // Each test costs a sort and is a chance to stop by luck, so the tests grow rarer.
    next_test_ = samples_.size() + samples_.size() / 4;
    return is_precise(precision_.times_of(samples_), precision_.noise_percent,
                      elapsed_s < strict_time_s ? precision_.step_us : precision_.min_margin_us());
  }

 private:
  static constexpr double min_time_s = 0.02;
  static constexpr double strict_time_s = 0.05;  // enough for most times that have one mode
  Precision precision_;
  std::vector<double> samples_;
  std::size_t next_test_ = 10;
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
    if (window_.empty() && batch_us_ <= min_batch_us) {
      calls_per_batch_ *= 2;
    } else {
      window_.push_back(batch_us_);
    }
    if (window_.size() > window_size) {
      window_.erase(window_.begin());
    }
    batch_us_ = 0;
    batch_calls_ = 0;
  }

  bool is_met(double elapsed_s) override {
    if (elapsed_s < 1 || window_.size() < window_size) {
      return false;
    }
    const Moments batches = moments_of(window_);
    return batches.deviation() < batches.mean * noise_percent_ / 100;
  }

 private:
  static constexpr double min_batch_us = 10'000;
  static constexpr std::size_t window_size = 10;
  double noise_percent_;
  std::int64_t calls_per_batch_ = 1;
  std::int64_t batch_calls_ = 0;
  double batch_us_ = 0;
  std::vector<double> window_;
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
      entropies_.erase(entropies_.begin());
    }
    met_ = met_ || (count_ >= 10 && count_ % 2 == 0 && has_flattened());
  }

  bool is_met(double /*elapsed_s*/) override { return met_; }

 private:
  bool has_flattened() const {
    const LineFit fit = fit_line(entropies_);
    return std::atan(fit.slope) * 180 / std::numbers::pi <= 0.048 && fit.r_squared >= 0.36;
  }

  static constexpr std::size_t window_size = 299;
  std::unordered_map<double, std::int64_t> occurrences_;
  double weighted_sum_ = 0;
  std::int64_t count_ = 0;
  std::vector<double> entropies_;
  bool met_ = false;
};

}  // namespace

std::unique_ptr<StoppingRule> make_stopping_rule(StopRule rule, const Precision& precision) {
  if (rule == StopRule::window) {
    return std::make_unique<WindowRule>(precision.noise_percent);
  }
  if (rule == StopRule::entropy) {
    return std::make_unique<EntropyRule>();
  }
  return std::make_unique<IntervalRule>(precision);
}

}  // namespace gpubench
