#include "src/worker/sampling/power.hpp"

#include <algorithm>
#include <cmath>

namespace gpubench {
namespace {

constexpr double capped_clock_share = 0.975;
constexpr double sensor_delay_s = 0.15;  // NVML shows the cap this long after it acts
constexpr double max_rest_s = 1;
constexpr double watch_period_s = 0.005;

constexpr double pause_per_busy_s = 1.2;  // keeps the card under half busy
constexpr double max_pause_s = 0.3;

constexpr double min_heavy_us = 10;  // shorter calls leave the card idle between launches
constexpr double trial_s = 0.15;     // a full load reaches the cap in a third of this
constexpr double load_before_sampling_s = 1;
constexpr double min_sustained_s = 1;
constexpr double max_sustained_s = 3;  // the clock can swing by 10% within a second
constexpr double load_round_us = 5000;

class CapReached : public std::exception {};

// Takes the samples of another timer, and does something around each.
class WrappedTimer final : public Timer {
 public:
  WrappedTimer(Timer& inner, std::function<double(std::int64_t)> sample)
      : inner_(inner), sample_(std::move(sample)) {}

  double sample_us(std::int64_t number) override { return sample_(number); }
  double step_us() const override { return inner_.step_us(); }

 private:
  Timer& inner_;
  std::function<double(std::int64_t)> sample_;
};

class PolicySampler {
 public:
  PolicySampler(const SamplerSetup& setup, const PowerSetup& power)
      : setup_(setup), power_(power), clock_(setup.clock) {}

  Measurement burst() {
    try {
      power_.monitor.rest(setup_.listener);
      return sample_with([this](std::int64_t number) { return watched_or_paced(number); });
    } catch (const CapReached&) {
      is_paced_ = true;
      power_.monitor.rest(setup_.listener);
      return sample_with([this](std::int64_t number) { return watched_or_paced(number); });
    }
  }

  Measurement sustained() {
    power_.monitor.rest(setup_.listener);
    call_us_ = setup_.timer.sample_us(0);
    try {
      if (call_us_ >= min_heavy_us) {
        load_for(trial_s);
        setup_.gate.read();
        throw_if_capped();
      }
      return sample_with([this](std::int64_t number) {
        const double sample_us = setup_.timer.sample_us(number);
        watch();
        return sample_us;
      });
    } catch (const CapReached&) {
      return sample_at_cap();
    }
  }

 private:
  Measurement sample_with(std::function<double(std::int64_t)> sample,
                          bool is_at_cap = false) const {
    WrappedTimer timer(setup_.timer, std::move(sample));
    return take_samples(
        {.timer = timer,
         .clock = clock_,
         .gate = setup_.gate,
         .listener = setup_.listener,
         .settings = setup_.settings,
         .default_max_time_s = is_at_cap ? max_sustained_s : setup_.default_max_time_s,
         .turns = setup_.turns,
         .min_time_s = is_at_cap ? min_sustained_s : 0,
         .mode_gap_us = setup_.mode_gap_us,
         .takes_mean = is_at_cap});
  }

  void throw_if_capped() const {
    if (power_.monitor.is_capped()) {
      throw CapReached();
    }
  }

  void watch() {
    if (clock_.now_s() >= next_watch_s_) {
      throw_if_capped();
      next_watch_s_ = clock_.now_s() + watch_period_s;
    }
  }

  double watched_or_paced(std::int64_t number) {
    const double start_s = clock_.now_s();
    const double sample_us = setup_.timer.sample_us(number);
    is_paced_ = is_paced_ || sample_us <= power_.heavy_below_us;
    if (is_paced_) {
      clock_.sleep(std::min(max_pause_s, pause_per_busy_s * (clock_.now_s() - start_s)));
    } else {
      watch();
    }
    return sample_us;
  }

  void queue_round() const {
    power_.queue_calls(
        static_cast<std::int64_t>(std::ceil(load_round_us / std::max(call_us_, min_heavy_us))));
  }

  void load_for(double seconds) const {
    for (const double end_s = clock_.now_s() + seconds; clock_.now_s() < end_s;) {
      queue_round();
      setup_.listener({.phase = Phase::warming_up});
      power_.wait();
    }
  }

  Measurement sample_at_cap() const {
    load_for(load_before_sampling_s);
    const auto between_rounds = [this](std::int64_t number) {
      power_.wait();
      const double sample_us = setup_.timer.sample_us(number);
      queue_round();  // keeps the card busy while the host reads its sensors
      return sample_us;
    };
    Measurement measured = sample_with(between_rounds, true);
    power_.wait();
    measured.conditions.power_capped = true;
    return measured;
  }

  const SamplerSetup& setup_;
  const PowerSetup& power_;
  Clock& clock_;
  bool is_paced_ = false;
  double next_watch_s_ = 0;
  double call_us_ = 0;
};

}  // namespace

PowerMonitor::PowerMonitor(ThermalGate& gate, Clock& clock,
                           std::function<std::optional<double>()> clock_mhz)
    : gate_(gate),
      clock_(clock),
      clock_mhz_(std::move(clock_mhz)),
      full_mhz_(clock_mhz_().value_or(0)) {}

bool PowerMonitor::sensors_say_capped() {
  flag_is_stuck_ = flag_is_stuck_ && gate_.latest().power_capped;
  return gate_.latest().power_capped && !flag_is_stuck_;
}

bool PowerMonitor::is_capped() {
  if (sensors_say_capped()) {
    return true;
  }
  const double mhz = clock_mhz_().value_or(0);
  full_mhz_ = std::max(full_mhz_, mhz);
  if (mhz >= capped_clock_share * full_mhz_) {
    return false;
  }
  clock_.sleep(sensor_delay_s);
  gate_.read();
  const double rested_mhz = clock_mhz_().value_or(0);
  if (sensors_say_capped() || rested_mhz >= capped_clock_share * full_mhz_) {
    return true;
  }
  full_mhz_ = rested_mhz;  // it is lower for some other reason, such as heat or a clock lock
  return false;
}

void PowerMonitor::rest(const ProgressListener& listener) {
  constexpr double poll_s = 0.02;
  gate_.read();
  if (!is_capped()) {
    return;
  }
  listener({.phase = Phase::resting});
  for (const double end_s = clock_.now_s() + max_rest_s;
       sensors_say_capped() && clock_.now_s() < end_s; gate_.read()) {
    clock_.sleep(poll_s);
  }
  flag_is_stuck_ = gate_.latest().power_capped;
}

Measurement take_samples(const SamplerSetup& setup, const PowerSetup& power) {
  PolicySampler sampler(setup, power);
  return power.policy == PowerPolicy::burst ? sampler.burst() : sampler.sustained();
}

}  // namespace gpubench
