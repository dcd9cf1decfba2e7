// Progress reports from long work. They are also where it is interrupted.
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

class Progress {
 public:
  // No wait should be longer than this without an update().
  static constexpr std::chrono::milliseconds period{100};

  // The listener may throw, to stop the work.
  explicit Progress(std::function<void(const std::string&)> listener)
      : listener_(std::move(listener)) {}

  // Cheap: describe() is called at most once a period.
  void update(const auto& describe) {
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
