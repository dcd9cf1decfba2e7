#include "src/worker/sampling/thermal_gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpubench {
namespace {

constexpr double cooling_poll_s = 0.05;

}  // namespace

ThermalGate::ThermalGate(ThermalSettings settings, Sensors& sensors, Clock& clock,
                         std::function<void()> heat, int own_processes)
    : settings_(settings),
      sensors_(sensors),
      clock_(clock),
      heat_(std::move(heat)),
      own_processes_(own_processes) {}

void ThermalGate::begin_case() {
  conditions_ = {};
  warnings_.clear();
  read();
  is_unreachable_ = is_unreachable_ && state() != State::ready;
  budget_s_ = is_unreachable_ ? 0 : settings_.timeout_s;
  check_for_other_processes();
  const bool has_window = settings_.min_temperature_c || settings_.max_temperature_c;
  if ((has_window && !latest_.temperature_c) ||
      (settings_.mode == ThermalMode::strict && !latest_.too_hot.has_value())) {
    miss("this device has no temperature sensor");
  }
}

ThermalGate::State ThermalGate::state() const {
  if (settings_.mode == ThermalMode::off) {
    return State::ready;
  }
  if (latest_.too_hot == true) {
    return State::throttling;
  }
  const std::optional<double>& temperature = latest_.temperature_c;
  if (temperature && *temperature > settings_.max_temperature_c.value_or(*temperature)) {
    return State::too_warm;
  }
  if (temperature && *temperature < settings_.min_temperature_c.value_or(*temperature)) {
    return State::too_cool;
  }
  return State::ready;
}

void ThermalGate::pass(const ProgressListener& listener) {
  while (state() != State::ready && budget_s_ > 0) {
    const bool too_cool = state() == State::too_cool;
    listener({.phase = too_cool ? Phase::heating : Phase::cooling,
              .temperature_c = latest_.temperature_c});
    const double start_s = clock_.now_s();
    if (too_cool) {
      heat_();
    } else {
      clock_.sleep(cooling_poll_s);
    }
    read();
    budget_s_ -= clock_.now_s() - start_s;
  }
  if (state() == State::ready) {
    return;
  }
  is_unreachable_ = true;
  if (state() == State::throttling) {
    miss("the GPU kept throttling for heat; cool it better or raise --thermal-timeout");
  } else if (state() == State::too_warm) {
    miss(fmt::format("the GPU did not cool to {} °C; raise --max-gpu-temp or --thermal-timeout",
                     *settings_.max_temperature_c));
  } else {
    miss(fmt::format(
        "the GPU did not warm to {} °C; lower --min-gpu-temp or raise --thermal-timeout",
        *settings_.min_temperature_c));
  }
}

bool ThermalGate::accept_batch(double batch_s) {
  read();
  if (state() == State::throttling && budget_s_ > 0) {
    budget_s_ -= batch_s;
    return false;
  }
  if (latest_.too_hot == true && !std::exchange(conditions_.throttled, true)) {
    warnings_.emplace_back("samples were taken while the GPU throttled for heat");
  }
  conditions_.power_capped = conditions_.power_capped || latest_.power_capped;
  conditions_.temperature_c = std::max(conditions_.temperature_c, latest_.temperature_c);
  conditions_.power_w = std::max(conditions_.power_w, latest_.power_w);
  if (latest_.clock_mhz) {
    conditions_.clock_mhz = std::min(*latest_.clock_mhz, conditions_.clock_mhz.value_or(HUGE_VAL));
  }
  return true;
}

void ThermalGate::end_case() {
  check_for_other_processes();
}

void ThermalGate::miss(const std::string& why) {
  if (!std::exchange(conditions_.gate_missed, true)) {
    warnings_.push_back("the thermal gate was missed: " + why);
  }
}

void ThermalGate::check_for_other_processes() {
  if (!conditions_.other_process && sensors_.other_processes(own_processes_) > 0) {
    conditions_.other_process = true;
    warnings_.emplace_back("another process is using the GPU");
  }
}

}  // namespace gpubench
