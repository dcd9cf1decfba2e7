// The timer and the sensors that sampling needs. They are small interfaces, which tests script.
#pragma once

#include <cstdint>
#include <optional>

#include "src/support/clock.hpp"

namespace gpubench {

class Timer {
 public:
  virtual ~Timer() = default;

  // Times one call. `number` counts the samples kept so far, and picks the rotated input.
  virtual double sample_us(std::int64_t number) = 0;
  virtual double step_us() const = 0;
};

struct Reading {
  std::optional<double> temperature_c;
  std::optional<double> clock_mhz;
  std::optional<double> power_w;
  std::optional<bool> too_hot;  // the card has slowed itself because of heat
  bool power_capped = false;
};

// The base class reads nothing, as on a machine without sensors.
class Sensors {
 public:
  virtual ~Sensors() = default;
  virtual Reading read() { return {}; }
  // How many processes use the card besides this run's `own`, of which this is one.
  virtual std::optional<int> other_processes(int /*own*/) { return std::nullopt; }
  virtual std::optional<double> power_limit_w() { return std::nullopt; }
  virtual std::optional<double> energy_j() { return std::nullopt; }  // since some fixed moment
};

}  // namespace gpubench
