// The passing of time, as an interface that tests can script.
#pragma once

namespace gpubench {

class Clock {
 public:
  virtual ~Clock() = default;
  virtual double now_s() = 0;  // since some fixed moment
  virtual void sleep(double seconds) = 0;
};

// The steady clock of the host.
Clock& system_clock();

}  // namespace gpubench
