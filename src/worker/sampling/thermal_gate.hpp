// Delays a case while the card is throttling or outside the requested temperatures.
// Changes none of the card's settings.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "src/model/results.hpp"
#include "src/model/settings.hpp"
#include "src/protocol/progress.hpp"
#include "src/worker/sampling/instruments.hpp"

namespace gpubench {

class ThermalGate {
 public:
  // `heat` loads the card for some milliseconds. `own_processes` counts this one too.
  ThermalGate(ThermalSettings settings, Sensors& sensors, Clock& clock, std::function<void()> heat,
              int own_processes);

  void set_own_processes(int count) { own_processes_ = count; }

  void begin_case();

  // Waits or heats until the card is ready, or --thermal-timeout has run out for this case.
  void pass(const ProgressListener& listener);

  // Reads the sensors after a batch that took this long. False if it must be taken again.
  bool accept_batch(double batch_s);

  void end_case();

  Reading read() { return latest_ = sensors_.read(); }
  const Reading& latest() const { return latest_; }
  const Conditions& conditions() const { return conditions_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  enum class State { ready, throttling, too_warm, too_cool };

  State state() const;
  void miss(const std::string& why);
  void check_for_other_processes();

  ThermalSettings settings_;
  Sensors& sensors_;
  Clock& clock_;
  std::function<void()> heat_;
  int own_processes_;

  Reading latest_;
  double budget_s_ = 0;
  bool is_unreachable_ = false;  // after one timeout, later cases do not wait again
  Conditions conditions_;
  std::vector<std::string> warnings_;
};

}  // namespace gpubench
