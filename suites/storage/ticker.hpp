// How long work tells of its progress, and hears that it should stop.
#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace gpubench::storage {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline double seconds_since(Clock::time_point start) {
  return Seconds(Clock::now() - start).count();
}

class Ticker {
 public:
  // No wait should be longer than this without a tick.
  static constexpr std::chrono::milliseconds period{100};

  // The listener may throw.
  explicit Ticker(std::function<void(const std::string&)> listener)
      : listener_(std::move(listener)) {}

  // Cheap: describe() is called at most once a period.
  void tick(const auto& describe) {
    if (const Clock::time_point now = Clock::now(); now >= next_) {
      next_ = now + period;
      listener_(describe());
    }
  }

 private:
  std::function<void(const std::string&)> listener_;
  Clock::time_point next_{};
};

}  // namespace gpubench::storage
