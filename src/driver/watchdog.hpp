// Tells a worker that hangs from one that is slow, by its reports of progress.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "src/protocol/progress.hpp"

namespace gpubench {

class TimedOut : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// For one request, which is sent at `start_s`.
class Watchdog {
 public:
  Watchdog(std::optional<double> case_timeout_s, double start_s)
      : case_timeout_s_(case_timeout_s), watched_s_(start_s) {}

  // Called with each report, and now and then without one. Throws TimedOut.
  void watch(const std::optional<Progress>& progress, double now_s);

  std::string phase() const { return latest_.description(); }

 private:
  std::optional<double> case_timeout_s_;
  Progress latest_;
  double watched_s_;
  std::optional<double> case_s_;  // since the case's set-up began
  // These two count from the last progress.
  double compiling_s_ = 0;
  double other_s_ = 0;
};

}  // namespace gpubench
