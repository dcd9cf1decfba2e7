#include "src/worker/sampling/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <gpubench/detail/statistics.hpp>

#include "src/worker/sampling/stopping.hpp"

namespace gpubench {
namespace {

// Long enough that reading the sensors between batches costs little.
constexpr double batch_length_s = 0.005;
constexpr double default_noise_percent = 1;
constexpr double max_warmup_s = 1;
constexpr double progress_period_s = 0.1;

class Sampler {
 public:
  explicit Sampler(const SamplerSetup& setup)
      : setup_(setup),
        settings_(setup.settings),
        stop_(settings_.stop.value_or(StopRule::ci)),
        precision_{noise_percent_of(settings_), setup.timer.step_us(),
                   settings_.noise_percent ? 0 : setup.mode_gap_us, setup.takes_mean},
        max_time_s_(settings_.max_time_s.value_or(default_max_time_s())) {}

  Measurement run() {
    setup_.gate.begin_case();
    setup_.gate.pass(setup_.listener);
    if (settings_.warmup) {
      warm_up_exactly(*settings_.warmup);
    } else {
      warm_up_until_settled();
    }
    sample();
    setup_.gate.end_case();

    result_.times = precision_.times_of(result_.samples_us);
    SamplingRecord& record = result_.record;
    record.samples = std::ssize(result_.samples_us);
    record.noise_percent = margin_percent(result_.times);
    const bool has_no_interval_by_request = settings_.iters && !result_.times.ci_low;
    record.noisy = !has_no_interval_by_request &&
                   !is_precise(result_.times, precision_.noise_percent, precision_.min_margin_us());
    result_.conditions = setup_.gate.conditions();
    result_.warnings = setup_.gate.warnings();
    return std::move(result_);
  }

 private:
  double default_max_time_s() const {
    if (stop_ == StopRule::ci) {
      return setup_.default_max_time_s;
    }
    return stop_ == StopRule::window ? 10 : 15;
  }

  std::vector<double> take_batch(std::int64_t first_number, std::int64_t max_count) {
    std::vector<double> batch;
    const double end_s = setup_.clock.now_s() + batch_length_s;
    do {
      batch.push_back(accepted_sample(setup_.timer.sample_us(first_number + std::ssize(batch))));
    } while (std::ssize(batch) < max_count && setup_.clock.now_s() < end_s);
    return batch;
  }

  std::vector<double> take_warmup_batch(std::int64_t max_count) {
    report(Phase::warming_up);
    std::vector<double> batch = take_batch(result_.record.warmup_calls, max_count);
    result_.record.warmup_calls += std::ssize(batch);
    setup_.gate.read();
    return batch;
  }

  void warm_up_exactly(std::int64_t calls) {
    while (result_.record.warmup_calls < calls) {
      take_warmup_batch(calls - result_.record.warmup_calls);
    }
  }

  // Ends when two batches in a row agree in their median time and in the card's clock.
  void warm_up_until_settled() {
    const double end_s = setup_.clock.now_s() + std::min(max_warmup_s, max_time_s_ / 2);
    const auto agree = [](double a, double b, double slack) {
      return std::abs(a - b) <= std::max(0.01 * b, slack);
    };
    double time_us = median_of(take_warmup_batch(max_samples));
    bool settled = false;
    while (!settled && setup_.clock.now_s() < end_s) {
      const double clock_mhz = setup_.gate.latest().clock_mhz.value_or(0);
      const double earlier_us = std::exchange(time_us, median_of(take_warmup_batch(max_samples)));
      settled = agree(earlier_us, time_us, 2.1 * setup_.timer.step_us()) &&
                agree(clock_mhz, setup_.gate.latest().clock_mhz.value_or(0), 0);
    }
  }

  void sample() {
    const auto rule = make_stopping_rule(stop_, precision_);
    std::vector<double>& samples = result_.samples_us;
    std::string& stopped_by = result_.record.stopped_by;
    std::int64_t wanted = settings_.iters.value_or(max_samples);
    stopped_by = settings_.iters ? "iters" : "max_samples";
    bool decided = settings_.iters.has_value();
    double sampled_s = 0;  // leaves out time spent at the gate
    while (std::ssize(samples) < wanted) {
      setup_.gate.pass(setup_.listener);
      report(Phase::sampling);
      const double start_s = setup_.clock.now_s();
      const auto batch = take_batch(std::ssize(samples), wanted - std::ssize(samples));
      const double taken_s = setup_.clock.now_s() - start_s;
      if (!setup_.gate.accept_batch(taken_s)) {
        result_.record.retaken += std::ssize(batch);
        continue;
      }
      samples.insert(samples.end(), batch.begin(), batch.end());
      if (decided) {
        continue;
      }
      std::ranges::for_each(batch, [&](double sample_us) { rule->add(sample_us); });
      sampled_s += setup_.clock.now_s() - start_s;
      const bool met = sampled_s >= setup_.min_time_s && rule->is_met(sampled_s);
      if (met || is_out_of_time(sampled_s)) {
        decided = true;
        stopped_by = met ? names_of(stop_).at(static_cast<std::size_t>(stop_)) : "max_time";
        wanted = (std::ssize(samples) + setup_.turns - 1) / setup_.turns * setup_.turns;
      }
    }
  }

  // A slow body still gets an interval, unless the time limit was asked for.
  bool is_out_of_time(double sampled_s) const {
    return sampled_s >= max_time_s_ &&
           (settings_.max_time_s || result_.samples_us.size() >= min_samples_for_interval);
  }

  void report(Phase phase) {
    if (setup_.clock.now_s() < next_report_s_) {
      return;
    }
    next_report_s_ = setup_.clock.now_s() + progress_period_s;
    Progress progress{.phase = phase,
                      .samples = std::ssize(result_.samples_us),
                      .temperature_c = setup_.gate.latest().temperature_c};
    if (!result_.samples_us.empty()) {
      constexpr std::size_t enough_to_show = 20'000;
      progress.noise_percent = margin_percent(
          summarise(thinned(result_.samples_us, enough_to_show), setup_.timer.step_us()));
    }
    setup_.listener(progress);
  }

  const SamplerSetup& setup_;
  const Sampling& settings_;
  StopRule stop_;
  Precision precision_;
  double max_time_s_;
  double next_report_s_ = 0;
  Measurement result_;
};

template <class T>
std::optional<T> either(const std::optional<T>& first, const std::optional<T>& second) {
  return first ? first : second;
}

}  // namespace

Sampling merged(const Sampling& first, const Sampling& second) {
  // Asking for a rule, a precision or a time is asking not to have a fixed count.
  const bool wants_rule = first.stop || first.noise_percent || first.max_time_s;
  return {.warmup = either(first.warmup, second.warmup),
          .iters = wants_rule ? first.iters : either(first.iters, second.iters),
          .stop = either(first.stop, second.stop),
          .noise_percent = either(first.noise_percent, second.noise_percent),
          .max_time_s = either(first.max_time_s, second.max_time_s)};
}

double noise_percent_of(const Sampling& settings) {
  return settings.noise_percent.value_or(default_noise_percent);
}

double accepted_sample(double sample_us) {
  const double rounded_us = to_nanoseconds(sample_us);
  if (!std::isfinite(rounded_us) || sample_us < 0 || sample_us > max_time_us) {
    throw BadSample(fmt::format(
        "a sample is {} µs, which is no time; see to the clock that took it", sample_us));
  }
  return rounded_us;
}

Measurement take_samples(const SamplerSetup& setup) {
  return Sampler(setup).run();
}

}  // namespace gpubench
