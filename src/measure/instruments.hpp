// What measuring needs of a machine. Small, so that tests can script one.
#pragma once

#include <cstdint>
#include <optional>

namespace gpubench {

class Timer {
 public:
  virtual ~Timer() = default;

  // Times one call. `number` counts the samples kept so far, and picks the rotated input.
  virtual double sample_us(std::int64_t number) = 0;
  virtual double step_us() const = 0;
};

class Clock {
 public:
  virtual ~Clock() = default;
  virtual double now_s() = 0;
  virtual void sleep(double seconds) = 0;
};

struct Reading {
  std::optional<double> temperature_c;
  std::optional<double> clock_mhz;
  std::optional<double> power_w;
  std::optional<bool> too_hot;  // the card has slowed itself because of heat
  bool power_capped = false;
};

// As it stands, the sensors of a machine that has none.
class Sensors {
 public:
  virtual ~Sensors() = default;
  virtual Reading read() { return {}; }
  virtual std::optional<int> compute_processes() { return std::nullopt; }
  virtual std::optional<double> power_limit_w() { return std::nullopt; }
  virtual std::optional<double> energy_j() { return std::nullopt; }  // since some fixed moment
};

// The steady clock of the host.
Clock& system_clock();

}  // namespace gpubench
